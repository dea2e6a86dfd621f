// Grades the stencil steps.
#include "common/check/check.h"

#include <vector>

#include "stage2_memory/stencil/stencil.cuh"

using namespace warpwise;

namespace {

constexpr int kLongest = 4'000'037, kMostRows = 1021, kMostCols = 1543;

// Inputs and weights are at most 1 in size, which bounds each sum's terms.
Run average_and_compare(int n) {
  const Input<float> in("in", random_floats(n, 1));
  Output<float> out("out", n);
  Run result = run(format("n = %d", n), [&] { moving_average(in, out, n); });
  expect_close(out, moving_average_cpu<double>(in.host()), sum_tolerance(kWindow + 2, 1));
  expect_gpu_worked_alone(result, in.bytes(), out.bytes());
  return result;
}

Run convolve_and_compare(int rows, int cols) {
  const Input<float> in("in", random_floats(static_cast<std::size_t>(rows) * cols, 1));
  const std::vector<float> filter = random_floats(kFilterSize, rows);  // a new one for each call
  Output<float> out("out", rows, cols);
  Run result = run(format("rows = %d, cols = %d", rows, cols),
                   [&] { convolve(in, out, rows, cols, filter.data()); });
  expect_close(out, convolve_cpu<double>(in.host(), rows, cols, filter),
               sum_tolerance(kFilterSize, kFilterSize));
  expect_gpu_worked_alone(result, in.bytes(), out.bytes());
  return result;
}

void expect_parallel_and_coalesced(const Run& result) {
  expect_at_least(result, counter::active_lanes / counter::warp_instructions, 16,
                  "Most of each warp is idle. Share the copying and the sums among all threads.");
  // A halo shifts a row against the sectors and leaves short ends, so not all 32 bytes are used.
  const char* advice = "Neighbouring threads should touch neighbouring floats of a row.";
  expect_at_least(result, counter::global_load_bytes / counter::global_load_sectors, 12, advice);
  expect_at_least(result, counter::global_store_bytes / counter::global_store_sectors, 16, advice);
}

}  // namespace

TEST_CASE("the average is right at awkward lengths" * when(step() == Step::kHalo)) {
  for (const int n : {1024, 1, 7, 33, 257, 2053}) average_and_compare(n);
}

TEST_CASE("the convolution is right at awkward sizes" * when(step() == Step::kConstantFilter)) {
  convolve_and_compare(64, 64);
  convolve_and_compare(1, 1);
  convolve_and_compare(33, 33);
  convolve_and_compare(2, 101);
  convolve_and_compare(71, 5);
}

TEST_CASE("right at full size" * when(on_gpu())) {
  if (step() == Step::kHalo) average_and_compare(kLongest);
  if (step() == Step::kConstantFilter) convolve_and_compare(kMostRows, kMostCols);
}

TECHNIQUE_CASE("each input is loaded about once", step() == Step::kHalo) {
  constexpr int kCount = 8192;
  const Run result = average_and_compare(kCount);
  // Blocks of one warp load (32 + 16) / 32 floats for each output.
  expect_at_most(
      result, counter::global_load_bytes.per(kCount, "output"), 6,
      "A float is 4 bytes. Let the block copy its inputs and their halo to shared memory\n"
      "once, and sum from there.");
  expect_parallel_and_coalesced(result);
}

TECHNIQUE_CASE("a tile for the picture, constant memory for the filter",
               step() == Step::kConstantFilter) {
  constexpr int kRows = 96;
  constexpr int kCols = 128;
  const Run result = convolve_and_compare(kRows, kCols);
  expect_at_least(result, counter::constant_load_requests, kFilterSize,
                  "The kernel should read its weights from an array declared __constant__.");
  expect_at_most(result, counter::constant_load_addresses / counter::constant_load_requests, 1,
                 "Constant memory serves one address at a time. Let all the lanes of a warp read\n"
                 "the same weight together.");
  // Tiles of 8 x 8 outputs load 14 x 14 / 64 floats for each.
  expect_at_most(
      result, counter::global_load_bytes.per(kRows * kCols, "output"), 12.25,
      "A float is 4 bytes. Let the block copy its pixels and their halo to shared memory\n"
      "once, and sum from there.");
  expect_parallel_and_coalesced(result);
}

SCALE_CASE(step() == Step::kHalo) {
  average_and_compare(300'007);
  const DeviceArray<float> in("in", kLongest), out("out", kLongest);
  expect_gpu_filled(
      dry_run(format("n = %d", kLongest), [&] { moving_average(in, out, kLongest); }));
}

SCALE_CASE(step() == Step::kConstantFilter) {
  convolve_and_compare(kMostRows, 75);
  convolve_and_compare(9, kMostCols);
  constexpr int kPixels = kMostRows * kMostCols;
  const DeviceArray<float> in("in", kPixels), out("out", kPixels);
  const std::vector<float> filter(kFilterSize);
  expect_gpu_filled(dry_run(format("rows = %d, cols = %d", kMostRows, kMostCols),
                            [&] { convolve(in, out, kMostRows, kMostCols, filter.data()); }));
}
