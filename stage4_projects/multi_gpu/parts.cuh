// Several GPUs: heat.cuh's rod, cut into a part for each. A device can only use memory that it
// can reach, so each part keeps a copy of the cell beyond either end, its halo.
// The largest size that the check gives is n = 600,011.
#pragma once

#include <algorithm>
#include <vector>

#include "stage3_optimization/harness.cuh"
#include "stage4_projects/heat.cuh"

// A small rod of its own: `count` cells between two of halo. Element i of `now` stands for
// element offset + i of the whole rod.
struct Part {
  int device = 0;
  int offset = 0, count = 0;
  float* now = nullptr;  // count + 2 floats each, on that device
  float* next = nullptr;
};

// Both steps define this: a part for each of the devices, in order. Together they hold n cells,
// and n is no less than their number. Any function here may leave another device current.
std::vector<Part> split(const std::vector<int>& devices, int n);

// Step 1 takes one time step. `rod` and `result` are pinned host memory, of n + 2 floats. Cells 1
// to n of `result` must be ready on return.
void diffuse_once(std::vector<Part>& parts, const float* rod, float* result);

// Step 2 takes many. Before that, connect_to() is called once for each pair, both ways round.
void connect_to(int device, int peer);
void diffuse_parts(std::vector<Part>& parts, const float* rod, float* result, int steps);

inline void release(const std::vector<Part>& parts) {
  for (const Part& part : parts) {
    CUDA_CHECK(cudaSetDevice(part.device));
    CUDA_CHECK(cudaFree(part.now));
    CUDA_CHECK(cudaFree(part.next));
  }
  CUDA_CHECK(cudaSetDevice(0));
}

// Devices 0 and 1. A machine with one GPU gets the same program, with both parts on that one.
inline std::vector<int> two_devices() {
  int count = 0;
  CUDA_CHECK(cudaGetDeviceCount(&count));
  return {0, count > 1 ? 1 : 0};
}

// Times diffuse(parts, rod, result), copies included, and compares it with the CPU.
template <typename Function>
int run_on_parts(int steps, Function diffuse) {
  constexpr int kSize = 1 << 20;
  const std::vector<float> start = random_rod(kSize);
  float* rod = nullptr;
  float* result = nullptr;
  CUDA_CHECK(cudaMallocHost(&rod, start.size() * sizeof(float)));
  CUDA_CHECK(cudaMallocHost(&result, start.size() * sizeof(float)));
  std::copy(start.begin(), start.end(), rod);
  std::copy(start.begin(), start.end(), result);

  const std::vector<int> devices = two_devices();
  std::printf("devices   %d and %d\n", devices[0], devices[1]);
  std::vector<Part> parts = split(devices, kSize);
  const float gpu_ms = milliseconds_on_gpu([&] {
    diffuse(parts, rod, result);
    CUDA_CHECK(cudaSetDevice(0));  // the timer's events belong to one device
  });
  const std::vector<float> got(result, result + start.size());
  release(parts);
  CUDA_CHECK(cudaFreeHost(rod));
  CUDA_CHECK(cudaFreeHost(result));

  std::vector<float> want;
  const float cpu_ms = milliseconds_on_cpu([&] { want = diffuse_cpu<float>(start, steps); });
  return print_result(all_close(got, want, 2 * heat_tolerance(steps)), gpu_ms, cpu_ms,
                      heat_work(kSize, steps));
}

// Step 1's main().
inline int run_once(decltype(diffuse_once)* step) { return run_on_parts(1, step); }

// Step 2's main().
inline int run_many(decltype(diffuse_parts)* step) {
  constexpr int kSteps = 10;
  if (two_devices()[1] == 1) {
    connect_to(0, 1);
    connect_to(1, 0);
  }
  return run_on_parts(kSteps, [&](std::vector<Part>& parts, const float* rod, float* result) {
    step(parts, rod, result, kSteps);
  });
}
