// Grades the cooperative groups steps: several rows to a warp, and many time steps in one launch.
#include "common/check/check.h"

#include <vector>

#include "stage4_projects/cooperative_groups/groups.cuh"

using namespace warpwise;

namespace {

constexpr int kLargest = 1'000'003, kShortRow = 13;

Run scale_and_compare(int rows, int cols) {
  const Input<float> in("in", random_floats(rows * cols, rows));
  Output<float> out("out", rows, cols);
  Run result = run(format("%d rows of %d", rows, cols), [&] { unit_rows(in, out, rows, cols); });
  std::vector<double> want(in.size());
  unit_rows_cpu(in.host(), want, cols);
  expect_close(out, want, sum_tolerance(cols + 8, 1));  // no output is above 1; 8 is for rsqrtf
  expect_gpu_worked_alone(result, in.bytes(), out.bytes());
  return result;
}

Run diffuse_and_compare(int n, int steps, decltype(run)* call = run) {
  const std::vector<float> rod = random_rod(n);
  const DeviceArray<float> a("a", rod);
  const DeviceArray<float> b("b", rod);
  Run result = call(format("n = %d, %d steps", n, steps), [&] { diffuse(a, b, n, steps); });
  if (!result.faults.empty()) return result;
  expect_close(steps % 2 == 0 ? a : b, diffuse_cpu<double>(rod, steps), heat_tolerance(steps));
  expect_gpu_worked_alone(result, n * sizeof(float), n * sizeof(float));
  return result;
}

void expect_cooperative_launch(const Run& result) {
  // The second takes cudaLaunchAttributeCooperative.
  if (result.calls("cudaLaunchCooperativeKernel") + result.calls("cudaLaunchKernelExC") > 0) return;
  refuse("the launch is not cooperative",
         "After <<<...>>> some blocks may have to wait until others have ended, so no barrier can "
         "hold them\nall, and grid.sync() stops the kernel. Launch with "
         "cudaLaunchCooperativeKernel.",
         result.launches.front().where);
}

}  // namespace

TEST_CASE("rows are right at awkward sizes" * when(step() == Step::kTiles)) {
  scale_and_compare(64, 16);
  scale_and_compare(1, 1);
  scale_and_compare(33, 7);
  scale_and_compare(131, 19);
  scale_and_compare(5, 67);
  if (on_gpu()) scale_and_compare(kLargest, kShortRow);
}

TECHNIQUE_CASE("a warp serves several rows, and each row has several threads",
               step() == Step::kTiles) {
  constexpr int kRows = 1024;
  const Run result = scale_and_compare(kRows, 16);
  const char* tiles = "Give each row a tile of 4, 8 or 16 threads, and add with cg::reduce.";
  expect_at_least(
      result, counter::global_store_bytes / counter::global_store_requests, 128,
      format("With a warp for a row of 16, half of its lanes have nothing to do.\n%s", tiles));
  expect_at_least(result, counter::global_store_bytes / counter::global_store_sectors, 16,
                  format("Neighbouring threads write to different rows.\n%s", tiles));
  expect_at_most(result, counter::barriers + counter::shared_store_requests, 0,
                 "A tile's threads are in one warp, and need neither shared memory nor the rest of "
                 "the block.\ncg::reduce uses shuffles.");
  expect_at_least(result, counter::shuffles.per(kRows, "row"), 1.0 / 8,
                  format("The threads of a row do not share their sums.\n%s", tiles));
}

// On its own, what the simulator says of grid.sync() after a plain launch is "trap".
TEST_CASE("a grid barrier has the launch that it needs" *
          when(step() == Step::kGridBarrier && !on_gpu())) {
  const Run result = diffuse_and_compare(2048, 2, observe);
  if (!result.faults.empty() && result.faults.front().kind == "trap") {
    expect_cooperative_launch(result);
  }
}

TEST_CASE("the rod is right at awkward sizes" * when(step() == Step::kGridBarrier)) {
  diffuse_and_compare(2048, 2);
  diffuse_and_compare(1, 1);
  diffuse_and_compare(33, 7);
  diffuse_and_compare(1025, 4);
  // More cells than the device has room for threads.
  diffuse_and_compare(on_gpu() ? kLargest : 20011, on_gpu() ? 101 : 3);
}

TECHNIQUE_CASE("one launch takes all the steps", step() == Step::kGridBarrier) {
  constexpr int kSize = 8192;
  constexpr int kSteps = 8;
  const Run result = diffuse_and_compare(kSize, kSteps);
  const warpsim::Launch& launch = result.launches.back();
  if (result.launches.size() > 1) {
    refuse(format("launches: %zu, but this step wants 1", result.launches.size()),
           "Move the loop over time into the kernel, with grid.sync() after each step.",
           launch.where);
  }
  if (launch.grid.count() == 1) {
    refuse("blocks: 1, but this step wants several",
           "A block runs on one SM, so this grid leaves most of the GPU idle.", launch.where);
  }
  expect_cooperative_launch(result);
  expect_at_most(result, counter::global_store_bytes.per(kSize * kSteps, "cell and step"), 4.25,
                 "A time step writes each cell once. Is there a step too many, or a copy?");
}

// The step is about tiles, so a few blocks that loop will do.
SCALE_CASE(step() == Step::kTiles) {
  scale_and_compare(70'001, 3);
  constexpr int kSize = kLargest * kShortRow;
  const DeviceArray<float> in("in", kSize), out("out", kSize);
  expect_gpu_filled(dry_run(format("%d rows of %d", kLargest, kShortRow),
                            [&] { unit_rows(in, out, kLargest, kShortRow); }),
                    8);
}

SCALE_CASE(step() == Step::kGridBarrier) {
  diffuse_and_compare(300'007, 2);
  const DeviceArray<float> a("a", kLargest + 2), b("b", kLargest + 2);
  // A fixed grid has to be small, to fit the simulated GPU all at once.
  expect_gpu_filled(dry_run(format("n = %d", kLargest), [&] { diffuse(a, b, kLargest, 2); }), 8);
}
