// Grades stage 1's matmul steps.
#include <vector>

#include "stage1_basics/grading/checks.h"
#include "stage1_basics/matmul/matmul.cuh"

using namespace warpwise;

namespace {

constexpr int kMostRows = 20011;

// Step 1 takes only n = kN and k = kK.
Run multiply(int m, int n, int k) {
  const TwoSidedInput<float> a("a", random_floats(static_cast<std::size_t>(m) * k, 1));
  const TwoSidedInput<float> b("b", random_floats(static_cast<std::size_t>(k) * n, 2));
  const HostArray<double> want{"c", matmul_cpu<double>(a.copy(), b.copy(), m, n, k),
                               static_cast<std::size_t>(n)};
  const auto on_device = [&](float* c) {
    if (step() == Step::kFlatPointers) return launch_matmul_flat(a, b, c, m, n, k);
    launch_matmul_2d(rows_of<kK>(a.data()), rows_of<kN>(b.data()), rows_of<kN>(c), m);
  };
  const auto on_host = [&](float* c) {
    if (step() == Step::kFlatPointers) return matmul_flat(a.copy(), b.copy(), c, m, n, k);
    return matmul_2d(rows_of<kK>(a.copy()), rows_of<kN>(b.copy()), rows_of<kN>(c), m);
  };
  // An output is a sum of k products, each at most 1 in size.
  return expect_both_right<float>(format("m = %d, n = %d, k = %d", m, n, k), a.bytes() + b.bytes(),
                                  want, sum_tolerance(k, k), on_device, on_host);
}

}  // namespace

TEST_CASE("right for any number of rows" * when(step() == Step::kArrays2d)) {
  for (const int m : {16, 1}) multiply(m, kN, kK);
}

TEST_CASE("right at awkward sizes" * when(step() == Step::kFlatPointers)) {
  multiply(32, 32, 32);
  multiply(1, 1, 1);
  multiply(31, 67, 5);
  multiply(71, 13, 41);
}

TEST_CASE("right with far more rows than columns") { multiply(on_gpu() ? kMostRows : 131, kN, kK); }

TECHNIQUE_CASE("the threads share the work", true) {
  constexpr int kRows = 32, kSize = kRows * kN;
  expect_a_thread_for_each(multiply(kRows, kN, kK), kSize, "elements of c");
}

SCALE_CASE(true) {
  step() == Step::kArrays2d ? multiply(1031, kN, kK) : multiply(kMostRows, 15, 2);
  const DeviceArray<float> a("a", std::size_t{kMostRows} * kK), b("b", std::size_t{kK} * kN),
      c("c", std::size_t{kMostRows} * kN);
  const Run largest = dry_run(format("m = %d, n = %d, k = %d", kMostRows, kN, kK), [&] {
    if (step() == Step::kFlatPointers) return launch_matmul_flat(a, b, c, kMostRows, kN, kK);
    launch_matmul_2d(rows_of<kK>(a.data()), rows_of<kN>(b.data()), rows_of<kN>(c.data()),
                     kMostRows);
  });
  if (step() == Step::kArrays2d)
    expect_a_thread_for_each(largest, std::size_t{kMostRows} * kN, "elements of c");
  expect_gpu_filled(largest);
}
