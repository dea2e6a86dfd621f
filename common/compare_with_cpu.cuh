// What main() does in stages 1 and 2: solve one problem on the GPU and on the CPU, and compare.
// Both forms print whether the two agree and how long each took, and return main()'s status.
#pragma once

#include <cstdio>
#include <vector>

#include "common/common.cuh"

// For a step that takes host memory. `on_gpu(out)` and `on_cpu(out)` each fill `size` values of
// type T, and the first returns its kernel's time.
template <typename T, typename Gpu, typename Cpu>
int compare_with_cpu(size_t size, Gpu on_gpu, Cpu on_cpu, double tolerance, Work work) {
  std::vector<T> got(size);
  on_gpu(got.data());  // warm up: the first call also starts CUDA and loads the kernel

  CpuTimer timer;
  timer.start();
  const float kernel_ms = on_gpu(got.data());
  const float whole_ms = timer.stop_ms();

  std::vector<T> want(size);
  timer.start();
  on_cpu(want.data());
  const float cpu_ms = timer.stop_ms();

  const bool right = all_close(got, want, tolerance);
  std::printf("The kernel alone\n");
  const int status = print_result(right, kernel_ms, cpu_ms, work);
  if (times_on_this_device() != Times::kMeasured) return status;  // whole_ms timed a simulation
  std::printf("\nWith allocation and copies\n");
  return print_result(right, whole_ms, cpu_ms, work);
}

// For a step that takes device memory, with the copies that you wrote by hand in stage 1. Gives
// `in` to on_cpu(in), which returns a vector, and to on_gpu(device_in, device_out), which launches.
template <typename T, typename OnCpu, typename OnGpu>
int compare_with_cpu(const std::vector<T>& in, OnCpu on_cpu, OnGpu on_gpu, Work work,
                     double tolerance = 0) {
  CpuTimer cpu;
  cpu.start();
  const std::vector<T> want = on_cpu(in);
  const float cpu_ms = cpu.stop_ms();

  std::vector<T> out(want.size());
  T* device_in = nullptr;
  T* device_out = nullptr;
  CUDA_CHECK(cudaMalloc(&device_in, in.size() * sizeof(T)));
  CUDA_CHECK(cudaMalloc(&device_out, out.size() * sizeof(T)));
  CUDA_CHECK(cudaMemcpy(device_in, in.data(), in.size() * sizeof(T), cudaMemcpyHostToDevice));

  // The first call gives the result, and is the warm-up for the second, which is timed.
  on_gpu(device_in, device_out);
  CUDA_CHECK(cudaMemcpy(out.data(), device_out, out.size() * sizeof(T), cudaMemcpyDeviceToHost));
  GpuTimer gpu;
  gpu.start();
  on_gpu(device_in, device_out);
  const float gpu_ms = gpu.stop_ms();

  CUDA_CHECK(cudaFree(device_in));
  CUDA_CHECK(cudaFree(device_out));
  return print_result(all_close(out, want, tolerance), gpu_ms, cpu_ms, work);
}
