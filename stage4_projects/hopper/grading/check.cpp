// Grades the Hopper steps: long rows that are read once, and layers that overlap.
#include "common/check/check.h"

#include <algorithm>
#include <vector>

#include "stage4_projects/hopper/hopper.cuh"

using namespace warpwise;

namespace {

constexpr int kMostRows = 301, kLongRow = 100'003;

Run scale_and_compare(int rows, int cols) {
  // The squares of small halves add up exactly, in any order, so one that is left out shows.
  std::vector<float> values = random_integers<float>(std::size_t{1} * rows * cols, cols, -6, 5);
  for (float& value : values) value += 0.5F;
  const Input<float> in("in", values);
  Output<float> out("out", rows, cols);
  Run result =
      run(format("%d rows of %d", rows, cols), [&] { unit_long_rows(in, out, rows, cols); });
  const std::vector<float> want = unit_long_rows_cpu(values, cols);
  const auto [least, most] = std::minmax_element(want.begin(), want.end());
  expect_close(out, want, 1e-6 * std::max(-*least, *most));
  expect_gpu_worked_alone(result, in.bytes(), out.bytes());
  return result;
}

constexpr double kLayerTolerance = 1e-4;

Run forward_and_compare(int width, int layers) {
  const Input<float> weights("weights", random_weights(width, layers));
  const Input<float> x("x", random_floats(width, 1));
  Output<float> out("out", layers, width);
  Run result = run(format("%d layers of width %d", layers, width),
                   [&] { forward(weights, x, out, width, layers); });
  expect_close(out, forward_cpu<double>(weights.host(), x.host()), kLayerTolerance);
  expect_gpu_worked_alone(result, weights.bytes(), out.bytes());
  return result;
}

}  // namespace

TEST_CASE("rows are right at awkward sizes" * when(step() == Step::kClusters)) {
  scale_and_compare(2, 8192);
  scale_and_compare(1, 1);
  scale_and_compare(3, 33);
  scale_and_compare(2, 20011);
  scale_and_compare(1, kMaxCols - 1);
  if (on_gpu()) scale_and_compare(kMostRows, kLongRow);
}

TECHNIQUE_CASE("a cluster holds the row, and shares its sums", step() == Step::kClusters) {
  constexpr int kRows = 2;
  const Run result = scale_and_compare(kRows, kMaxCols);
  expect_at_most(result, counter::global_load_bytes.per(kRows * kMaxCols, "element"), 4.25,
                 "The row is read twice. Spread it over a cluster, and let each thread keep what "
                 "it has read.");
  expect_at_least(result, counter::remote_shared_bytes.per(kRows, "row"), 4,
                  "No block touches another's shared memory. Give the row a cluster, and pass the "
                  "sums\nthrough cluster.map_shared_rank.");
  for (const warpsim::Launch& launch : result.launches) {
    constexpr std::size_t kFewSpills = 64;
    if (launch.local_bytes <= kFewSpills) continue;
    refuse(format("local memory: %zu bytes for each thread, but this step wants the row on chip",
                  launch.local_bytes),
           "Local memory is device memory. Use more threads for a row, and unroll the loops over "
           "the\nthread's array.",
           launch.where);
  }
}

TEST_CASE("layers are right at awkward sizes" * when(step() == Step::kDependentLaunch)) {
  forward_and_compare(64, 3);
  forward_and_compare(1, 1);
  forward_and_compare(33, 4);
  forward_and_compare(131, 2);
  forward_and_compare(kMaxWidth - 5, on_gpu() ? 9 : 1);
}

TEST_CASE("the first layer waits for whatever wrote its weights" *
          when(step() == Step::kDependentLaunch)) {
  constexpr int kWidth = 4;
  const Input<float> first_weights("first weights", random_weights(kWidth, kWidth));
  const Input<float> x("x", random_floats(kWidth, 1));
  Output<float> weights("weights", kWidth, kWidth);
  Output<float> out("out", kWidth);
  run("two calls, of which the first writes the weights of the second", [&] {
    forward(first_weights, x, weights, kWidth, kWidth);
    forward(weights, x, out, kWidth, 1);
  });
  const std::vector<float> written = forward_cpu<float>(first_weights.host(), x.host());
  expect_close(out, forward_cpu<double>(written, x.host()), kLayerTolerance);
}

TECHNIQUE_CASE("a layer loads its weights while the one before runs",
               step() == Step::kDependentLaunch) {
  constexpr int kWidth = 160;
  constexpr int kLayers = 3;
  const Run result = forward_and_compare(kWidth, kLayers);
  for (std::size_t i = 1; i < result.launches.size(); ++i) {
    if (!result.launches[i].dependent) {
      refuse(format("launch %zu waits for the kernel before it to end", i + 1),
             "Launch it with cudaLaunchKernelEx and "
             "cudaLaunchAttributeProgrammaticStreamSerialization.",
             result.launches[i].where);
    }
    if (result.launches[i - 1].counters.launch_triggers == 0) {
      refuse(format("launch %zu never lets the next one start", i),
             "Call cudaTriggerProgrammaticLaunchCompletion() in the kernel. Without it, the next "
             "kernel\nstarts only when every block has ended.",
             result.launches[i - 1].where);
    }
  }
  expect_at_least(
      result, counter::early_load_bytes.per((kLayers - 1) * kWidth * kWidth, "later weight"), 2,
      "A kernel that starts early and waits at once has little to overlap. Load the weights\n"
      "ahead of cudaGridDependencySynchronize().");
}

SCALE_CASE(step() == Step::kClusters) {
  scale_and_compare(kMostRows, 33);
  constexpr int kSize = kMostRows * kLongRow;
  const DeviceArray<float> in("in", kSize), out("out", kSize);
  expect_gpu_filled(dry_run(format("%d rows of %d", kMostRows, kLongRow),
                            [&] { unit_long_rows(in, out, kMostRows, kLongRow); }));
}

// An earlier case has run a layer of nearly this width.
SCALE_CASE(step() == Step::kDependentLaunch) {
  constexpr std::size_t kWidth = kMaxWidth, kLayers = 2;
  const DeviceArray<float> weights("weights", kLayers * kWidth * kWidth), x("x", kWidth),
      out("out", kLayers * kWidth);
  expect_gpu_filled(dry_run(format("layers of width %zu", kWidth),
                            [&] { forward(weights, x, out, kWidth, kLayers); }),
                    8);
}
