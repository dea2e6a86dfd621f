// Grades the debugging steps. The simulator finds the four faults; this file supplies the inputs
// that bring them out, and makes sure that a mended program is still right and still parallel.
#include "common/check/check.h"

#include <string>
#include <vector>

#include "stage2_memory/debugging/debugging.cuh"

using namespace warpwise;

namespace {

int largest() { return step() == Step::kOutOfBounds ? 1'000'003 : 4099; }
int floats_in(int size) { return step() == Step::kOutOfBounds ? size : size * kWidth; }

std::string label_of(int size) {
  return format("%s = %d", step() == Step::kOutOfBounds ? "n" : "rows", size);
}

// Whole numbers, so that a sum is exact in any order.
std::vector<float> input_of(int size) {
  return random_integers<float>(floats_in(size), size, -1000, 1000);
}

std::vector<float> on_cpu(const std::vector<float>& in) {
  if (step() == Step::kOutOfBounds) return differences_cpu(in);
  if (step() == Step::kRace) return mirror_rows_cpu(in);
  return step() == Step::kUninitialized ? column_sums_cpu(in) : subtract_row_max_cpu(in);
}

void call_step(const float* in, float* out, int size) {
  if (step() == Step::kOutOfBounds) differences(in, out, size);
  if (step() == Step::kRace) mirror_rows(in, out, size);
  if (step() == Step::kUninitialized) column_sums(in, out, size);
  if (step() == Step::kDivergentBarrier) subtract_row_max(in, out, size);
}

// `size` is the step's n, or its number of rows.
Run run_and_compare(int size, const std::vector<float>& values) {
  const Input<float> in("in", values);
  const std::vector<float> want = on_cpu(values);
  const std::string label = label_of(size);

  // First into memory as cudaMalloc leaves it, where reading the output is a fault with a line.
  const DeviceArray<float> fresh("out", want.size());
  run(label, [&] { call_step(in, fresh, size); });

  Output<float> out("out", want.size());
  Run result = run(label, [&] { call_step(in, out, size); });
  expect_equal(out, want);
  expect_gpu_worked_alone(result, in.bytes(), out.bytes());
  return result;
}

Run run_and_compare(int size) { return run_and_compare(size, input_of(size)); }

}  // namespace

TEST_CASE("right and clean at awkward lengths" * when(step() == Step::kOutOfBounds)) {
  for (const int n : {1000, 2, 33, 256, 257, 258}) run_and_compare(n);
}

TEST_CASE("right and clean for few rows and many" * when(step() > Step::kOutOfBounds)) {
  for (const int rows : {1, 3, 71}) run_and_compare(rows);
}

TEST_CASE("the largest may be negative, and in any column" *
          when(step() == Step::kDivergentBarrier)) {
  std::vector<float> values = random_integers<float>(std::size_t{kWidth} * kWidth, 1, -1000, -2);
  for (int row = 0; row < kWidth; ++row) values[row * kWidth + row] = -1;
  run_and_compare(kWidth, values);
}

TEST_CASE("right at full size" * when(on_gpu())) { run_and_compare(largest()); }

TECHNIQUE_CASE("still parallel", true) {
  expect_at_least(
      run_and_compare(step() == Step::kOutOfBounds ? 1000 : 40),
      counter::active_lanes / counter::warp_instructions, 4,
      "A fault goes away when one thread does all the work, but so does the point of a\n"
      "GPU. Keep the launch as it was, and mend the kernel.");
}

SCALE_CASE(true) {
  run_and_compare(step() == Step::kOutOfBounds ? 300'007 : 1031);
  const DeviceArray<float> in("in", floats_in(largest())), out("out", floats_in(largest()));
  const Run result = dry_run(label_of(largest()), [&] { call_step(in, out, largest()); });
  // The programs of steps 2 and 3 come with small grids, and those are not their faults.
  if (step() == Step::kRace) expect_gpu_filled(result, 8);
  if (step() == Step::kOutOfBounds || step() == Step::kDivergentBarrier) expect_gpu_filled(result);
}
