// Matrix multiplication: C = A B, where A is m x k, B is k x n and C is m x n, all row-major.
// The largest size that the check gives is m = 1,021, n = 1,543 and k = 517.
#pragma once

#include <vector>

#include "common/common.cuh"

// What each step defines. The three pointers are device memory.
void matmul(const float* a, const float* b, float* c, int m, int n, int k);

// The CPU baseline, on one core. The innermost loop runs along rows, as the CPU's caches like.
// With Sum = double it is the reference that answers are checked against.
template <typename Sum>
std::vector<Sum> matmul_cpu(const float* a, const float* b, int m, int n, int k) {
  std::vector<Sum> c(static_cast<std::size_t>(m) * n);
  for (int row = 0; row < m; ++row) {
    for (int i = 0; i < k; ++i) {
      const Sum factor = a[row * k + i];
      for (int col = 0; col < n; ++col) c[row * n + col] += factor * b[i * n + col];
    }
  }
  return c;
}

// Each of the m n outputs takes k multiplications and k additions.
inline Work matmul_work(double m, double n, double k) {
  return {(m * k + k * n + m * n) * sizeof(float), 2 * m * n * k};
}

// A step's main(): multiplies two random matrices on the GPU and on the CPU, and compares.
inline int run_matmul(decltype(matmul)* multiply) {
  constexpr int kSize = 512;
  constexpr std::size_t kCount = std::size_t{kSize} * kSize;
  constexpr std::size_t kBytes = kCount * sizeof(float);
  const std::vector<float> a = random_floats(kCount, 1);
  const std::vector<float> b = random_floats(kCount, 2);

  float* device_a = nullptr;
  float* device_b = nullptr;
  float* device_c = nullptr;
  CUDA_CHECK(cudaMalloc(&device_a, kBytes));
  CUDA_CHECK(cudaMalloc(&device_b, kBytes));
  CUDA_CHECK(cudaMalloc(&device_c, kBytes));
  CUDA_CHECK(cudaMemcpy(device_a, a.data(), kBytes, cudaMemcpyHostToDevice));
  CUDA_CHECK(cudaMemcpy(device_b, b.data(), kBytes, cudaMemcpyHostToDevice));

  multiply(device_a, device_b, device_c, 4, 4, 4);  // warm up: a first launch loads the kernel
  GpuTimer gpu;
  gpu.start();
  multiply(device_a, device_b, device_c, kSize, kSize, kSize);
  const float gpu_ms = gpu.stop_ms();

  std::vector<float> c(kCount);
  CUDA_CHECK(cudaMemcpy(c.data(), device_c, kBytes, cudaMemcpyDeviceToHost));
  CUDA_CHECK(cudaFree(device_a));
  CUDA_CHECK(cudaFree(device_b));
  CUDA_CHECK(cudaFree(device_c));

  CpuTimer cpu;
  cpu.start();
  const std::vector<float> want = matmul_cpu<float>(a.data(), b.data(), kSize, kSize, kSize);
  const float cpu_ms = cpu.stop_ms();
  return print_result(all_close(c, want, 1e-3), gpu_ms, cpu_ms, matmul_work(kSize, kSize, kSize));
}
