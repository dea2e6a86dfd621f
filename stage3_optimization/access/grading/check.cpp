// Grades the access steps: a right answer, from loads that waste neither sectors nor requests.
#include "common/check/check.h"

#include <cstddef>
#include <string>
#include <utility>
#include <vector>

#include "stage3_optimization/access/access.cuh"

using namespace warpwise;

namespace {

constexpr int kMostRows = 4099, kMostCols = 2053, kMostParticles = 2'000'003, kLongest = 16'777'259;

// Small whole numbers add up exactly in any order, and none is 0, so a missed one shows.
Run sum_rows(int rows, int cols) {
  const Input<float> in("in", random_integers<float>(std::size_t{1} * rows * cols, rows, 1, 9));
  Output<float> sums("sums", rows);
  Run result =
      run(format("rows = %d, cols = %d", rows, cols), [&] { row_sums(in, sums, rows, cols); });
  expect_equal(sums, row_sums_cpu(in.host(), rows, cols));
  expect_gpu_worked_alone(result, in.bytes(), sums.bytes());
  return result;
}

// The table is made before the axis and the time are known, so it has to keep every field. A run
// of its own for that would be the first, which is the one that gets profiled.
Run predict_along(int axis, int n, bool judge_the_table = true) {
  const float time = 0.75f + static_cast<float>(axis);
  const Input<float> particles("particles", random_floats(std::size_t{kFields} * n, n));
  const DeviceArray<float> table("table", table_floats(n));
  Output<float> out("out", n);
  const std::string label = format("n = %d, axis = %d", n, axis);
  if (judge_the_table) {
    run(label, [&] { make_table(particles, table, n); });
  } else {
    make_table(particles, table, n);
    CUDA_CHECK(cudaDeviceSynchronize());
  }
  Run result = run(label, [&] { predict(table, out, n, axis, time); });
  expect_close(out, predict_cpu(particles.host(), axis, time), 1e-6);
  expect_gpu_worked_alone(result, 2 * out.bytes(), out.bytes());
  return result;
}

Run add_vectors(int n) {
  const Input<float> a("a", random_floats(n, 1));
  const Input<float> b("b", random_floats(n, 2));
  Output<float> c("c", n);
  Run result = run(format("n = %d", n), [&] { add(a, b, c, n); });
  expect_equal(c, add_cpu(a.host(), b.host()));
  expect_gpu_worked_alone(result, a.bytes() + b.bytes(), c.bytes());
  return result;
}

}  // namespace

TEST_CASE("right sums at awkward sizes" * when(step() == Step::kRowSums)) {
  for (const auto& [rows, cols] :
       {std::pair{32, 64}, {1, 1}, {3, 33}, {33, 31}, {263, 7}, {9, 1031}}) {
    sum_rows(rows, cols);
  }
}

TEST_CASE("right sums at full size" * when(step() == Step::kRowSums && on_gpu())) {
  sum_rows(kMostRows, kMostCols);
}

TECHNIQUE_CASE("a warp loads neighbours", step() == Step::kRowSums) {
  constexpr int kRows = 64, kCols = 1024;
  const Run result = sum_rows(kRows, kCols);
  expect_at_least(result, counter::global_load_bytes / counter::global_load_sectors, 24,
                  "Each load uses only part of its 32-byte sectors. Let the lanes of a warp take\n"
                  "neighbouring elements of one row.");
  expect_at_most(result, counter::global_load_requests.per(kRows * kCols / 32.0, "32 elements"),
                 1.5,
                 "One request can load 32 elements, and each is needed once. Give every lane a\n"
                 "different part of the row.");
  expect_at_most(result, (counter::global_atomics + counter::shared_atomics).per(kRows, "row"), 256,
                 "Let each thread add its own elements in a register first.");
}

TEST_CASE("right predictions at awkward sizes" * when(step() == Step::kStructOfArrays)) {
  for (const int n : {256, 1, 33, 1031}) {
    for (const int axis : {0, 1, 2}) predict_along(axis, n);
  }
}

TEST_CASE("right predictions at full size" * when(step() == Step::kStructOfArrays && on_gpu())) {
  predict_along(1, kMostParticles);
}

TECHNIQUE_CASE("only the wanted fields are fetched", step() == Step::kStructOfArrays) {
  constexpr int kSize = 4096;
  for (const int axis : {0, 1, 2}) {
    // Two floats are a quarter of a sector. Rows that start in the middle of one cost a bit more.
    expect_at_most(
        predict_along(axis, kSize, false), counter::global_load_sectors.per(kSize, "particle"),
        0.35,
        "The sectors that predict loads hold fields that it does not want. Put the same\n"
        "field of neighbouring particles side by side.");
  }
}

TEST_CASE("right additions at awkward sizes" * when(step() == Step::kWideLoads)) {
  for (const int n : {4096, 1, 2, 3, 4, 31, 33, 1026, 4097, 20011}) add_vectors(n);
}

TEST_CASE("right additions at full size" * when(step() == Step::kWideLoads && on_gpu())) {
  add_vectors(kLongest);
}

// A warp of 16-byte accesses moves 512 bytes, and one of 8-byte accesses 256.
TECHNIQUE_CASE("loads and stores are 16 bytes wide", step() == Step::kWideLoads) {
  const Run result = add_vectors((1 << 15) + 3);
  expect_at_least(result, counter::global_load_bytes / counter::global_load_requests, 400,
                  "Load a whole float4 at once. Four floats loaded one by one are four requests.");
  expect_at_least(result, counter::global_store_bytes / counter::global_store_requests, 400,
                  "Build the four sums in a float4, and store that.");
  expect_at_least(result, counter::global_load_bytes / counter::global_load_sectors, 24,
                  "Neighbouring threads should take neighbouring float4s.");
  expect_at_most(result, counter::global_load_bytes.per(1 << 15, "element"), 9,
                 "Elements are loaded more than once. Only the last n % 4 need narrow loads.");
}

SCALE_CASE(step() == Step::kRowSums) {
  sum_rows(kMostRows, 75);
  const DeviceArray<float> in("in", std::size_t{kMostRows} * kMostCols), sums("sums", kMostRows);
  expect_gpu_filled(dry_run(format("rows = %d, cols = %d", kMostRows, kMostCols),
                            [&] { row_sums(in, sums, kMostRows, kMostCols); }));
}

SCALE_CASE(step() == Step::kStructOfArrays) {
  predict_along(1, 300'007);
  constexpr int n = kMostParticles;
  const DeviceArray<float> particles("particles", std::size_t{kFields} * n),
      table("table", table_floats(n)), out("out", n);
  dry_run(format("n = %d", n), [&] { make_table(particles, table, n); });
  expect_gpu_filled(dry_run(format("n = %d", n), [&] { predict(table, out, n, 1, 1); }));
}

SCALE_CASE(step() == Step::kWideLoads) {
  add_vectors(1'100'009);
  const DeviceArray<float> a("a", kLongest), b("b", kLongest), c("c", kLongest);
  expect_gpu_filled(dry_run(format("n = %d", kLongest), [&] { add(a, b, c, kLongest); }));
}
