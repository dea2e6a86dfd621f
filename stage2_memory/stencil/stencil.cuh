// Two stencils: each output is made from the inputs around it. Beyond the edge, inputs count as 0.
// The largest size that the check gives is n = 4,000,037, or 1,021 x 1,543 pixels.
#pragma once

#include <algorithm>
#include <vector>

#include "common/common.cuh"
#include "common/compare_with_cpu.cuh"

// Step 1: out[i] is the mean of in[i - kRadius] to in[i + kRadius]. Both are device memory.
constexpr int kRadius = 8;
constexpr int kWindow = 2 * kRadius + 1;
void moving_average(const float* in, float* out, int n);

// Step 2: lays the filter over the picture with its centre on each pixel, and sums the products.
// `in` and `out` are row-major, in device memory. `filter` is row-major too, but in host memory.
constexpr int kFilterRadius = 3;
constexpr int kFilterWidth = 2 * kFilterRadius + 1;
constexpr int kFilterSize = kFilterWidth * kFilterWidth;
void convolve(const float* in, float* out, int rows, int cols, const float* filter);

// The CPU baselines, on one core. With Sum = double they are the references for the check.
// Whoever times them hands in `out`, so that allocating it is not counted.
template <typename Sum>
std::vector<Sum> moving_average_cpu(const std::vector<float>& in, std::vector<Sum> out = {}) {
  const int n = static_cast<int>(in.size());
  out.resize(n);
  for (int i = 0; i < n; ++i) {
    Sum sum = 0;
    for (int j = std::max(i - kRadius, 0); j <= std::min(i + kRadius, n - 1); ++j) sum += in[j];
    out[i] = sum / kWindow;
  }
  return out;
}

template <typename Sum>
std::vector<Sum> convolve_cpu(const std::vector<float>& in, int rows, int cols,
                              const std::vector<float>& filter, std::vector<Sum> out = {}) {
  out.assign(in.size(), 0);
  for (int row = 0; row < rows; ++row) {
    for (int k = 0; k < kFilterSize; ++k) {
      const int from_row = row + k / kFilterWidth - kFilterRadius;
      const int shift = k % kFilterWidth - kFilterRadius;
      if (from_row < 0 || from_row >= rows) continue;
      const Sum weight = filter[k];
      for (int col = std::max(0, -shift); col < std::min(cols, cols - shift); ++col) {
        out[row * cols + col] += weight * in[from_row * cols + col + shift];
      }
    }
  }
  return out;
}

// Each element is read once and written once, however many outputs it is part of.
inline Work moving_average_work(double n) { return {2 * n * sizeof(float), n * kWindow}; }
inline Work convolve_work(double pixels) {
  return {2 * pixels * sizeof(float), 2 * pixels * kFilterSize};
}

// The steps' main(): runs the stencil on random data, on the GPU and on the CPU, and compares.
inline int run_moving_average(decltype(moving_average)* step) {
  constexpr int kCount = 1 << 20;
  return compare_with_cpu(
      random_floats(kCount, 1),
      [](const std::vector<float>& in) { return moving_average_cpu<float>(in); },
      [&](const float* in, float* out) { step(in, out, kCount); }, moving_average_work(kCount),
      1e-5);
}

inline int run_convolve(decltype(convolve)* step) {
  constexpr int kRows = 512;
  constexpr int kCols = 1024;
  const std::vector<float> filter = random_floats(kFilterSize, 2);
  return compare_with_cpu(
      random_floats(std::size_t{kRows} * kCols, 1),
      [&](const std::vector<float>& in) { return convolve_cpu<float>(in, kRows, kCols, filter); },
      [&](const float* in, float* out) { step(in, out, kRows, kCols, filter.data()); },
      convolve_work(kRows * kCols), 1e-4);
}
