// Matrix add: C = A + B, for row-major matrices of rows x cols floats.
// The largest size that the check gives is 2,039 x 4,099.
#pragma once

#include <vector>

#include "common/compare_with_cpu.cuh"

// Each step defines both. The first takes device memory. The second takes host memory, and returns
// the kernel's time in milliseconds.
void launch_matrix_add(const float* a, const float* b, float* c, int rows, int cols);
float matrix_add(const float* a, const float* b, float* c, int rows, int cols);

inline void matrix_add_cpu(const float* a, const float* b, float* c, int rows, int cols) {
  for (int row = 0; row < rows; ++row) {
    for (int col = 0; col < cols; ++col) {
      const int i = row * cols + col;
      c[i] = a[i] + b[i];
    }
  }
}

// Each element takes two loads, one addition and one store.
inline Work matrix_add_work(double rows, double cols) {
  return {3 * rows * cols * sizeof(float), rows * cols};
}

inline int run_matrix_add(decltype(matrix_add)* add) {
  constexpr int kRows = 1000, kCols = 1200, kSize = kRows * kCols;
  const std::vector<float> a = random_floats(kSize, 1);
  const std::vector<float> b = random_floats(kSize, 2);
  return compare_with_cpu<float>(
      kSize, [&](float* c) { return add(a.data(), b.data(), c, kRows, kCols); },
      [&](float* c) { matrix_add_cpu(a.data(), b.data(), c, kRows, kCols); }, 0,
      matrix_add_work(kRows, kCols));
}
