// Unified memory: y = a x + y ("saxpy"), on arrays that the host fills before and reads after.
// The largest size that the check gives is n = 300,007.
#pragma once

#include <algorithm>
#include <vector>

#include "stage3_optimization/harness.cuh"

// What each step defines. The host and the GPU both use the arrays that allocate() returns, and
// the host may read y as soon as saxpy() has returned.
float* allocate(int n);
void release(float* array);
void saxpy(float a, const float* x, float* y, int n);

inline void saxpy_cpu(float a, const std::vector<float>& x, std::vector<float>& y) {
  for (std::size_t i = 0; i < y.size(); ++i) y[i] += a * x[i];
}

// x is read; y is read and written.
inline Work saxpy_work(double n) { return {3 * n * sizeof(float), 2 * n}; }

// A step's main(). The time runs from "the host has written" to "the host has read", so it holds
// every move of a page.
inline int run_saxpy() {
  constexpr int kSize = 1 << 22;
  constexpr float kFactor = 1.5f;
  const std::vector<float> first_x = random_floats(kSize, 1);
  std::vector<float> want = random_floats(kSize, 2);
  std::vector<float> got(kSize);

  float* x = allocate(kSize);
  float* y = allocate(kSize);
  float gpu_ms = 0;
  for (int round = 0; round < 2; ++round) {  // the first is a warm-up
    std::copy(first_x.begin(), first_x.end(), x);
    std::copy(want.begin(), want.end(), y);
    GpuTimer gpu;
    gpu.start();
    saxpy(kFactor, x, y, kSize);
    std::copy_n(y, kSize, got.begin());
    gpu_ms = gpu.stop_ms();
  }
  release(x);
  release(y);

  const float cpu_ms = milliseconds_on_cpu([&] { saxpy_cpu(kFactor, first_x, want); });
  return print_result(all_close(got, want, 1e-6), gpu_ms, cpu_ms, saxpy_work(kSize));
}
