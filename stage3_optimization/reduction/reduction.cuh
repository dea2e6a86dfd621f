// Reduction: the sum of n floats.
// The largest size that the check gives is n = 8,000,009.
#pragma once

#include <cmath>
#include <vector>

#include "common/common.cuh"

// What each step defines: *sum = in[0] + ... + in[n - 1]. The pointers are device memory, as
// cudaMalloc returns it. `scratch` has room for scratch_floats(n), and holds nothing in particular.
void reduce(const float* in, float* sum, int n, float* scratch);

// Enough for the partial sums of any sensible design.
constexpr int scratch_floats(int n) { return n / 16 + (1 << 14); }

// The CPU baseline, on one core. A float sum would soon be too large to notice a small term.
inline double reduce_cpu(const std::vector<float>& in) {
  double sum = 0;
  for (const float value : in) sum += value;
  return sum;
}

// Each element is read once and added once.
inline Work reduction_work(double n) { return {n * sizeof(float), n}; }

// A step's main(): sums random floats on the GPU and on the CPU, and compares.
inline int run_reduction(decltype(reduce)* step) {
  constexpr int kSize = 1 << 22;
  const std::vector<float> in = random_floats(kSize, 1, 0, 1);

  float* device_in = nullptr;
  float* device_sum = nullptr;
  float* scratch = nullptr;
  CUDA_CHECK(cudaMalloc(&device_in, kSize * sizeof(float)));
  CUDA_CHECK(cudaMalloc(&device_sum, sizeof(float)));
  CUDA_CHECK(cudaMalloc(&scratch, scratch_floats(kSize) * sizeof(float)));
  CUDA_CHECK(cudaMemcpy(device_in, in.data(), kSize * sizeof(float), cudaMemcpyHostToDevice));

  step(device_in, device_sum, 1, scratch);  // warm up: a first launch loads the kernel
  GpuTimer gpu;
  gpu.start();
  step(device_in, device_sum, kSize, scratch);
  const float gpu_ms = gpu.stop_ms();

  float sum = 0;
  CUDA_CHECK(cudaMemcpy(&sum, device_sum, sizeof(float), cudaMemcpyDeviceToHost));
  for (float* array : {device_in, device_sum, scratch}) CUDA_CHECK(cudaFree(array));

  CpuTimer cpu;
  cpu.start();
  const double want = reduce_cpu(in);
  const float cpu_ms = cpu.stop_ms();
  return print_result(std::fabs(sum - want) <= 1e-5 * want, gpu_ms, cpu_ms, reduction_work(kSize));
}
