// Transpose: `in` has `rows` rows and `cols` columns, `out` the other way round, and
// out(c, r) = in(r, c). Both are row-major.
// The largest size that the check gives is 2,053 x 4,099, or 4,096 x 2,048.
#pragma once

#include <vector>

#include "common/common.cuh"
#include "common/compare_with_cpu.cuh"

// What each step defines. The two pointers are device memory.
void transpose(const float* in, float* out, int rows, int cols);

// The CPU baseline, on one core.
// Whoever times this hands in `out`, so that allocating it is not counted.
inline std::vector<float> transpose_cpu(const std::vector<float>& in, int rows, int cols,
                                        std::vector<float> out = {}) {
  out.resize(in.size());
  for (int row = 0; row < rows; ++row) {
    for (int col = 0; col < cols; ++col) out[col * rows + row] = in[row * cols + col];
  }
  return out;
}

// Each float is read once and written once. There is no arithmetic.
inline Work transpose_work(double rows, double cols) { return {2 * rows * cols * sizeof(float)}; }

// A step's main(): transposes a random matrix on the GPU and on the CPU, and compares.
inline int run_transpose(decltype(transpose)* step) {
  constexpr int kRows = 1024;
  constexpr int kCols = 2048;
  return compare_with_cpu(
      random_floats(std::size_t{kRows} * kCols, 1),
      [&](const std::vector<float>& in) { return transpose_cpu(in, kRows, kCols); },
      [&](const float* in, float* out) { step(in, out, kRows, kCols); },
      transpose_work(kRows, kCols));
}
