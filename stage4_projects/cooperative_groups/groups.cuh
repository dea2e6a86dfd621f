// Cooperative groups: a problem for groups smaller than a warp, and one for the whole grid.
// The largest size that the check gives is 1,000,003 rows of 13, or as many cells.
#pragma once

#include <cmath>
#include <vector>

#include "stage3_optimization/harness.cuh"
#include "stage4_projects/heat.cuh"

// What step 1 defines: each row of `out` is that row of `in`, scaled to length 1. Rows are short,
// and none is all zero. The pointers are device memory.
void unit_rows(const float* in, float* out, int rows, int cols);

// With T = double this is the reference.
template <typename T>
void unit_rows_cpu(const std::vector<float>& in, std::vector<T>& out, int cols) {
  for (std::size_t row = 0; row < in.size(); row += cols) {
    T squares = 0;
    for (int col = 0; col < cols; ++col) squares += T{in[row + col]} * in[row + col];
    const T scale = 1 / std::sqrt(squares);
    for (int col = 0; col < cols; ++col) out[row + col] = scale * in[row + col];
  }
}

// Each float is read, squared, added, scaled and written.
inline Work unit_rows_work(double floats) { return {2 * floats * sizeof(float), 3 * floats}; }

inline int run_unit_rows(decltype(unit_rows)* step) {
  constexpr int kRows = 1 << 17, kCols = 16;
  const std::vector<float> in = random_floats(kRows * kCols, 1);
  const DeviceBuffer<float> device_in(in), out(in.size());
  const float gpu_ms = milliseconds_on_gpu([&] { step(device_in, out, kRows, kCols); });
  std::vector<float> want(in.size());
  const float cpu_ms = milliseconds_on_cpu([&] { unit_rows_cpu(in, want, kCols); });
  return print_result(all_close(out.to_host(), want, 1e-5), gpu_ms, cpu_ms,
                      unit_rows_work(kRows * kCols));
}

// What step 2 defines: `steps` time steps of heat.cuh's rod. Both arrays are device memory, and
// start as copies of the rod. The steps go from a to b and back, so the result is in a when their
// number is even, and in b when it is odd.
void diffuse(float* a, float* b, int n, int steps);

inline int run_diffuse(decltype(diffuse)* step) {
  constexpr int kSize = 1 << 14, kSteps = 200;
  const std::vector<float> rod = random_rod(kSize);
  const DeviceBuffer<float> a(rod), b(rod);
  step(a, b, kSize, 2);  // the warm-up, which takes the first two time steps
  GpuTimer gpu;
  gpu.start();
  step(a, b, kSize, kSteps);
  const float gpu_ms = gpu.stop_ms();

  std::vector<float> want = diffuse_cpu<float>(rod, 2);
  const float cpu_ms = milliseconds_on_cpu([&] { want = diffuse_cpu<float>(want, kSteps); });
  return print_result(all_close(a.to_host(), want, 2 * heat_tolerance(kSteps)), gpu_ms, cpu_ms,
                      heat_work(kSize, kSteps));
}
