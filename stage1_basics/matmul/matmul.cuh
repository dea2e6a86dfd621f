// Matrix multiplication: C = A B, where A is m x k, B is k x n and C is m x n, all row-major.
// The largest size that the check gives is m = 20,011, with the n and k of step 1.
#pragma once

#include <algorithm>
#include <vector>

#include "common/compare_with_cpu.cuh"
#include "stage2_memory/matmul/matmul.cuh"  // matmul_cpu and matmul_work

// Each step defines a pair of functions. The first takes device memory. The second takes host
// memory, and returns the kernel's time in milliseconds.

// Step 1, for one k and one n:
constexpr int kK = 50;
constexpr int kN = 72;
void launch_matmul_2d(const float a[][kK], const float b[][kN], float c[][kN], int m);
float matmul_2d(const float a[][kK], const float b[][kN], float c[][kN], int m);

// Step 2:
void launch_matmul_flat(const float* a, const float* b, float* c, int m, int n, int k);
float matmul_flat(const float* a, const float* b, float* c, int m, int n, int k);

// Sees a flat array as rows of kLength. Only the type changes: the bytes are the same.
template <int kLength, typename Float>
auto rows_of(Float* flat) {
  return reinterpret_cast<Float(*)[kLength]>(flat);
}

inline void matmul_cpu_into(const float* a, const float* b, float* c, int m, int n, int k) {
  const std::vector<float> product = matmul_cpu<float>(a, b, m, n, k);
  std::copy(product.begin(), product.end(), c);
}

// `multiply` is called as matmul_flat is.
template <typename Multiply>
int run_with_sizes(Multiply multiply, int m, int n, int k) {
  const std::vector<float> a = random_floats(static_cast<size_t>(m) * k, 1);
  const std::vector<float> b = random_floats(static_cast<size_t>(k) * n, 2);
  return compare_with_cpu<float>(
      static_cast<size_t>(m) * n,
      [&](float* c) { return multiply(a.data(), b.data(), c, m, n, k); },
      [&](float* c) { matmul_cpu_into(a.data(), b.data(), c, m, n, k); }, 1e-3,
      matmul_work(m, n, k));
}

inline int run_matmul_2d(decltype(matmul_2d)* step) {
  const auto multiply = [&](const float* a, const float* b, float* c, int m, int, int) {
    return step(rows_of<kK>(a), rows_of<kN>(b), rows_of<kN>(c), m);
  };
  return run_with_sizes(multiply, 2000, kN, kK);
}

inline int run_matmul_flat(decltype(matmul_flat)* step) {
  return run_with_sizes(step, 300, 400, 250);
}
