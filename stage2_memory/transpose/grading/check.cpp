// Grades the transpose steps.
#include "common/check/check.h"

#include "stage2_memory/transpose/transpose.cuh"

using namespace warpwise;

namespace {

constexpr int kMostRows = 2053, kMostCols = 4099;

// Of a sector's 32 bytes. A warp that walks down a column uses 4.
constexpr double kCoalesced = 28;

Run transpose_and_compare(int rows, int cols) {
  const Input<float> in("in", random_floats(static_cast<std::size_t>(rows) * cols, 1));
  Output<float> out("out", cols, rows);
  Run result =
      run(format("rows = %d, cols = %d", rows, cols), [&] { transpose(in, out, rows, cols); });
  expect_equal(out, transpose_cpu(in.host(), rows, cols));
  expect_gpu_worked_alone(result, in.bytes(), out.bytes());
  return result;
}

}  // namespace

TEST_CASE("right at awkward sizes") {
  transpose_and_compare(32, 32);  // one whole tile first, so that the first failure is basic
  transpose_and_compare(64, 128);
  transpose_and_compare(33, 33);
  transpose_and_compare(1, 1);
  transpose_and_compare(31, 131);
  transpose_and_compare(131, 5);
  transpose_and_compare(68, 132);  // multiples of 4, where a kernel with wide loads may use them
}

TEST_CASE("right at full size" * when(on_gpu())) {
  transpose_and_compare(4096, 2048);
  transpose_and_compare(kMostRows, kMostCols);
}

TECHNIQUE_CASE("sectors and banks", true) {
  constexpr int kRows = 128;
  constexpr int kCols = 256;
  constexpr double kCount = kRows * kCols;
  const Run result = transpose_and_compare(kRows, kCols);
  const Metric loads = counter::global_load_bytes / counter::global_load_sectors;
  const Metric stores = counter::global_store_bytes / counter::global_store_sectors;

  expect_at_least(result, counter::active_lanes / counter::warp_instructions, 16,
                  "Most of each warp is idle. Give all its 32 lanes elements to move.");
  expect_at_most(result,
                 (counter::global_load_bytes + counter::global_store_bytes).per(kCount, "element"),
                 8, "Each float needs one load of 4 bytes and one store. Some are moved twice.");
  // Step 1 can coalesce only one side, and may choose which.
  if (step() > Step::kNaive || result.value(stores) < kCoalesced) {
    expect_at_least(
        result, loads, kCoalesced,
        "A sector is 32 bytes, and these loads use only a part of each. The threads of a\n"
        "warp differ in threadIdx.x, so that should choose the column of `in`.");
  }
  if (step() == Step::kNaive) return;

  expect_at_least(
      result, stores, kCoalesced,
      "A sector is 32 bytes, and these stores use only a part of each. threadIdx.x should\n"
      "choose the column of `out` too, so a thread writes a float that another one read.");
  expect_at_least(result, counter::shared_load_bytes.per(kCount, "element"), 4,
                  "Every float should pass through a __shared__ tile.");
  if (step() == Step::kSharedTile) return;

  expect_at_most(
      result, counter::shared_load_conflicts + counter::shared_store_conflicts, 0,
      "Lanes of a warp want different words of one bank. Word w is in bank w % 32, so in a\n"
      "tile that is 32 or 64 wide, a row has to take up an odd number of words.");
  if (step() == Step::kPadded) return;

  // A barrier is counted once for each warp, and in step 3 a warp loads 128 bytes before it.
  expect_at_least(
      result, counter::global_load_bytes / counter::barriers, 512,
      "That is what a warp has asked for when it stops to wait. Let each thread load at\n"
      "least 4 floats for each barrier.");
}

SCALE_CASE(true) {
  transpose_and_compare(4096, 75);
  transpose_and_compare(33, kMostCols);
  constexpr int kSize = kMostRows * kMostCols;
  const DeviceArray<float> in("in", kSize), out("out", kSize);
  expect_gpu_filled(dry_run(format("rows = %d, cols = %d", kMostRows, kMostCols),
                            [&] { transpose(in, out, kMostRows, kMostCols); }));
}
