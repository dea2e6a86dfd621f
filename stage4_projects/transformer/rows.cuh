// Softmax and RMSNorm: two operations that rescale each row of a row-major matrix by itself.
// The largest size that the check gives is 70,001 x 129, or 1,021 x 4,099.
#pragma once

#include <algorithm>
#include <cmath>
#include <cstdio>
#include <cstdlib>
#include <vector>

#include "common/common.cuh"
#include "stage3_optimization/harness.cuh"

// What steps 1 and 2 define: out = exp(in) / (the sum of exp(in) over the row). An input may be
// huge, or -INFINITY, but each row has a finite one. The pointers are device memory.
void softmax(const float* in, float* out, int rows, int cols);

// What step 3 defines: out = in * weight[col] / sqrt((the mean of in^2 over the row) + kTiny).
void rms_norm(const float* in, const float* weight, float* out, int rows, int cols);
constexpr float kTiny = 1e-6f;

// Steps 2 and 3 keep a row in one block's registers.
constexpr int kLongestRow = 16384;

inline void require_short_rows(int cols) {
  if (cols <= kLongestRow) return;
  std::fprintf(stderr, "cols = %d, but a row may have at most %d elements\n", cols, kLongestRow);
  std::exit(EXIT_FAILURE);
}

// The CPU baselines, on one core. With Real = double they are the references.
template <typename Real>
void softmax_cpu(const float* in, Real* out, int rows, int cols) {
  for (int row = 0; row < rows; ++row, in += cols, out += cols) {
    const Real top = *std::max_element(in, in + cols);
    Real sum = 0;
    for (int col = 0; col < cols; ++col) {
      out[col] = std::exp(in[col] - top);
      sum += out[col];
    }
    for (int col = 0; col < cols; ++col) out[col] /= sum;
  }
}

template <typename Real>
void rms_norm_cpu(const float* in, const float* weight, Real* out, int rows, int cols) {
  for (int row = 0; row < rows; ++row, in += cols, out += cols) {
    Real squares = 0;
    for (int col = 0; col < cols; ++col) squares += Real{in[col]} * in[col];
    const Real scale = 1 / std::sqrt(squares / static_cast<Real>(cols) + kTiny);
    for (int col = 0; col < cols; ++col) out[col] = in[col] * scale * weight[col];
  }
}

// Both read a matrix and write one. Their arithmetic is too little to count, as are the weights.
inline Work rows_work(double rows, double cols) { return {2 * rows * cols * sizeof(float)}; }

// Gives a random matrix to on_cpu(in, out) and on_gpu(in, out), and compares what they write.
template <typename OnCpu, typename OnGpu>
int run_rows(int rows, int cols, OnCpu on_cpu, OnGpu on_gpu, double tolerance) {
  const std::vector<float> in = random_floats(static_cast<std::size_t>(rows) * cols, 1, -8, 8);
  std::vector<float> want(in.size());
  const float cpu_ms = milliseconds_on_cpu([&] { on_cpu(in.data(), want.data()); });
  const DeviceBuffer<float> device_in(in);
  const DeviceBuffer<float> device_out(in.size());
  const float gpu_ms = milliseconds_on_gpu([&] { on_gpu(device_in, device_out); });
  return print_result(all_close(device_out.to_host(), want, tolerance), gpu_ms, cpu_ms,
                      rows_work(rows, cols));
}

// The steps' main().
inline int run_softmax(int rows = 1024, int cols = 4096) {
  return run_rows(
      rows, cols, [&](const float* in, float* out) { softmax_cpu(in, out, rows, cols); },
      [&](const float* in, float* out) { softmax(in, out, rows, cols); }, 1e-6);
}

inline int run_rms_norm(int rows = 1024, int cols = 4096) {
  const std::vector<float> weight = random_floats(cols, 2);
  const DeviceBuffer<float> device_weight(weight);
  return run_rows(
      rows, cols,
      [&](const float* in, float* out) { rms_norm_cpu(in, weight.data(), out, rows, cols); },
      [&](const float* in, float* out) { rms_norm(in, device_weight, out, rows, cols); }, 1e-4);
}
