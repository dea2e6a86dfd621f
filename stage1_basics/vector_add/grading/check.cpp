// Grades the vector add steps.
#include <vector>

#include "stage1_basics/grading/checks.h"
#include "stage1_basics/vector_add/vector_add.cuh"

using namespace warpwise;

namespace {

constexpr int kLargest = (1 << 24) + 3;

Run add(int n) {
  const TwoSidedInput<float> a("a", random_floats(n, 1));
  const TwoSidedInput<float> b("b", random_floats(n, 2));
  HostArray<float> want{"c", std::vector<float>(n)};
  vector_add_cpu(a.copy(), b.copy(), want.values.data(), n);
  Run result = expect_both_right<float>(
      format("n = %d", n), a.bytes() + b.bytes(), want, 0.0,
      [&](float* c) { launch_vector_add(a, b, c, n); },
      [&](float* c) { vector_add(a.copy(), b.copy(), c, n); });
  if (result.has_counters) expect_each_written_once(result, n);
  return result;
}

// Tries larger arrays until one is more than a grid's worth, and returns that run.
Run add_more_than_a_grid() {
  constexpr int kMostThreads = 1 << 21;  // several times what any GPU runs at once
  Run result = add(300007);
  if (threads_of(result.launches.front()) < 300007) return result;

  result = add(kMostThreads + 1);
  const warpsim::Launch& launch = result.launches.front();
  if (threads_of(launch) > kMostThreads) {
    refuse(format("threads launched: %zu, but this step wants fewer than there are elements",
                  threads_of(launch)),
           "The grid still grows with n. Launch a fixed number of blocks, and let each thread\n"
           "loop over its share.",
           launch.where);
  }
  return result;
}

}  // namespace

TEST_CASE("right at awkward sizes") {
  for (const int n : {1024, 1, 257, 3001}) add(n);
}

TEST_CASE("right at full size" * when(on_gpu())) { add(kLargest); }

TECHNIQUE_CASE("the threads share the work", true) {
  constexpr int kSize = 1 << 14;
  Run result = add(kSize);
  if (step() == Step::kOnePerThread) {
    expect_a_thread_for_each(result, kSize, "elements");
  } else {
    result = add_more_than_a_grid();
    expect_full_warps(result);
  }
  expect_neighbours_together(result, "Let neighbouring threads take neighbouring elements.");
}

SCALE_CASE(true) {
  add(300'007);
  const DeviceArray<float> a("a", kLargest), b("b", kLargest), c("c", kLargest);
  const Run largest =
      dry_run(format("n = %d", kLargest), [&] { launch_vector_add(a, b, c, kLargest); });
  if (step() == Step::kOnePerThread) expect_a_thread_for_each(largest, kLargest, "elements");
  expect_gpu_filled(largest);
}
