// Grades the matrix add steps.
#include <vector>

#include "stage1_basics/grading/checks.h"
#include "stage1_basics/matrix_add/matrix_add.cuh"

using namespace warpwise;

namespace {

constexpr int kMostRows = 2039, kMostCols = 4099;

Run add(int rows, int cols) {
  const int size = rows * cols;
  const TwoSidedInput<float> a("a", random_floats(size, 1));
  const TwoSidedInput<float> b("b", random_floats(size, 2));
  HostArray<float> want{"c", std::vector<float>(size), static_cast<std::size_t>(cols)};
  matrix_add_cpu(a.copy(), b.copy(), want.values.data(), rows, cols);
  Run result = expect_both_right<float>(
      format("rows = %d, cols = %d", rows, cols), a.bytes() + b.bytes(), want, 0.0,
      [&](float* c) { launch_matrix_add(a, b, c, rows, cols); },
      [&](float* c) { matrix_add(a.copy(), b.copy(), c, rows, cols); });
  if (result.has_counters) expect_each_written_once(result, size);
  return result;
}

}  // namespace

TEST_CASE("right at awkward sizes") {
  add(64, 64);
  add(1, 1);
  add(67, 33);
  add(3, 1031);  // a row longer than any block
}

TEST_CASE("right at full size" * when(on_gpu())) { add(kMostRows, kMostCols); }

TECHNIQUE_CASE("the shape of the launch", true) {
  constexpr int kRows = 64, kCols = 256, kSize = kRows * kCols;
  const Run result = add(kRows, kCols);
  const warpsim::Launch& launch = result.launches.front();
  if (step() == Step::kBlocks1d) {
    if (launch.block.count() != launch.block.x || launch.grid.count() < 8) {
      refuse("this step wants many blocks of one dimension",
             "Give the launch two plain numbers: a block for each row, and its threads.",
             launch.where);
    }
    expect_full_warps(result);
  } else {
    if (launch.block.y == 1 || launch.grid.y == 1) {
      refuse("this step wants a 2D grid of 2D blocks",
             "Give the launch two dim3 values, each with an x and a y.", launch.where);
    }
    expect_a_thread_for_each(result, kSize, "elements");
  }
  expect_neighbours_together(result, "A warp's lanes differ in x, so let x run along a row.");
}

SCALE_CASE(true) {
  add(kMostRows, 151);
  add(19, kMostCols);
  constexpr int kSize = kMostRows * kMostCols;
  const DeviceArray<float> a("a", kSize), b("b", kSize), c("c", kSize);
  const Run largest = dry_run(format("rows = %d, cols = %d", kMostRows, kMostCols),
                              [&] { launch_matrix_add(a, b, c, kMostRows, kMostCols); });
  expect_gpu_filled(largest);
}
