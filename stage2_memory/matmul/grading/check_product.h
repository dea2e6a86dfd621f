// What the checks of matrix products have in common.
#pragma once

#include <cmath>
#include <vector>

#include "common/check/check.h"
#include "stage2_memory/matmul/matmul.cuh"

namespace warpwise {

constexpr int kMostM = 1021, kMostN = 1543, kMostK = 517;

inline std::vector<float> absolute(std::vector<float> values) {
  for (float& value : values) value = std::fabs(value);
  return values;
}

// Multiplies two random matrices with the step, and refuses a wrong product.
inline Run expect_right_product(decltype(matmul)* multiply, int m, int n, int k) {
  const Input<float> a("a", random_floats(m * k, 1));
  const Input<float> b("b", random_floats(k * n, 2));
  Output<float> c("c", m, n);
  Run result = run(format("m = %d, n = %d, k = %d", m, n, k), [&] { multiply(a, b, c, m, n, k); });

  // Each output is a sum of k products, whose sizes are the elements of |A| |B|.
  std::vector<double> tolerance =
      matmul_cpu<double>(absolute(a.host()).data(), absolute(b.host()).data(), m, n, k);
  for (double& magnitude : tolerance) magnitude = sum_tolerance(k, magnitude);
  expect_close(c, matmul_cpu<double>(a.host().data(), b.host().data(), m, n, k), tolerance);
  expect_gpu_worked_alone(result, a.bytes() + b.bytes(), c.bytes());
  return result;
}

// Validates the launches for a product of that size, in which A and B hold T.
template <typename T>
Run dry_product(void (*multiply)(const T*, const T*, float*, int, int, int), int m, int n, int k) {
  const DeviceArray<T> a("a", m * k), b("b", k * n);
  const DeviceArray<float> c("c", m * n);
  return dry_run(format("m = %d, n = %d, k = %d", m, n, k), [&] { multiply(a, b, c, m, n, k); });
}

}  // namespace warpwise
