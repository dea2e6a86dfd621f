// Hopper: rows too long for one block, and a chain of kernels too short to keep the GPU busy.
// The largest size that the check gives is 301 rows of 100,003, or 9 layers.
#pragma once

#include <cmath>
#include <cstddef>
#include <vector>

#include "stage3_optimization/harness.cuh"

constexpr int kMaxCols = 1 << 17;

// What step 1 defines: each row of `out` is that row of `in`, scaled to length 1. A row has at most
// kMaxCols floats, and none is all zero. The pointers are device memory.
void unit_long_rows(const float* in, float* out, int rows, int cols);

// Whoever times this hands in `out`, so that allocating it is not counted.
inline std::vector<float> unit_long_rows_cpu(const std::vector<float>& in, int cols,
                                             std::vector<float> out = {}) {
  out.resize(in.size());
  for (std::size_t row = 0; row < in.size(); row += cols) {
    double squares = 0;
    for (int col = 0; col < cols; ++col) squares += double{in[row + col]} * in[row + col];
    const double scale = 1 / std::sqrt(squares);
    for (int col = 0; col < cols; ++col) out[row + col] = static_cast<float>(scale * in[row + col]);
  }
  return out;
}

// Each float is read, squared, added, scaled and written.
inline Work long_rows_work(double floats) { return {2 * floats * sizeof(float), 3 * floats}; }

inline int run_long_rows(decltype(unit_long_rows)* step) {
  constexpr int kRows = 16;
  const std::vector<float> in = random_floats(std::size_t{kRows} * kMaxCols, 1);
  const DeviceBuffer<float> device_in(in), out(in.size());
  const float gpu_ms = milliseconds_on_gpu([&] { step(device_in, out, kRows, kMaxCols); });
  std::vector<float> want;
  const float cpu_ms = milliseconds_on_cpu([&] { want = unit_long_rows_cpu(in, kMaxCols); });
  return print_result(all_close(out.to_host(), want, 1e-6), gpu_ms, cpu_ms,
                      long_rows_work(kRows * kMaxCols));
}

constexpr int kMaxWidth = 2048;

// What step 2 defines: the vector x goes through the layers of a neural network. `weights` holds a
// width x width matrix for each layer, and `out` gets a vector for each: tanh of the matrix times
// the vector before. The width is at most kMaxWidth. The pointers are device memory, and a kernel
// that was launched just before the call may be the one that writes x or the weights.
void forward(const float* weights, const float* x, float* out, int width, int layers);

// With T = double this is the reference.
template <typename T>
std::vector<T> forward_cpu(const std::vector<float>& weights, const std::vector<float>& x) {
  const std::size_t width = x.size();
  std::vector<T> all(x.begin(), x.end());
  for (std::size_t row = 0; row < weights.size() / width; ++row) {
    const T* before = &all[row / width * width];
    T sum = 0;
    for (std::size_t col = 0; col < width; ++col) sum += weights[row * width + col] * before[col];
    all.push_back(std::tanh(sum));
  }
  return {all.begin() + width, all.end()};
}

// Of a size that neither lets the vector die away nor blows its rounding errors up.
inline std::vector<float> random_weights(int width, int layers) {
  const float most = 2 / std::sqrt(static_cast<float>(width));
  return random_floats(std::size_t{1} * layers * width * width, width, -most, most);
}

// Each weight is read, multiplied and added.
inline Work forward_work(double weights) { return {weights * sizeof(float), 2 * weights}; }

inline int run_forward(decltype(forward)* step) {
  constexpr int kWidth = 1024, kLayers = 8;
  const std::vector<float> weights = random_weights(kWidth, kLayers);
  const std::vector<float> x = random_floats(kWidth, 1);
  const DeviceBuffer<float> device_weights(weights), device_x(x), out(kLayers * kWidth);
  const float gpu_ms =
      milliseconds_on_gpu([&] { step(device_weights, device_x, out, kWidth, kLayers); });
  std::vector<float> want;
  const float cpu_ms = milliseconds_on_cpu([&] { want = forward_cpu<float>(weights, x); });
  return print_result(all_close(out.to_host(), want, 1e-4), gpu_ms, cpu_ms,
                      forward_work(kLayers * kWidth * kWidth));
}
