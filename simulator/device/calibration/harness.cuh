// What every microbenchmark uses: recording a figure, device memory, and the two clocks.
#pragma once

#include <cuda_runtime.h>

#include <cstddef>
#include <functional>
#include <initializer_list>

// The one architecture that this program is built for, such as 900. Host code sees it too.
#define TARGET_ARCH __CUDA_ARCH_LIST__

constexpr int kWarp = 32;
constexpr int kFullBlock = 1024;
constexpr int kFullBlockWarps = kFullBlock / kWarp;
constexpr int kSchedulers = 4;
constexpr unsigned kAllLanes = ~0u;
constexpr unsigned kLine = 128;
constexpr unsigned kKB = 1u << 10;
constexpr unsigned kMB = 1u << 20;
constexpr unsigned kGB = 1u << 30;

// Each file declares one, to add its benchmarks to the program.
struct Family {
  Family(const char* name, std::initializer_list<void (*)()> benchmarks);
};

// Puts a figure in the profile, with the name of the benchmark that calls this.
void record(const char* key, double value, const char* unit, const char* file = __builtin_FILE(),
            const char* function = __builtin_FUNCTION());

// Throws on an error, which ends the benchmark at hand.
void check(cudaError_t error);

int attribute(cudaDeviceAttr which);
inline int sm_count() { return attribute(cudaDevAttrMultiProcessorCount); }

// The SMs' clock under load, measured once.
double clock_ghz();

// A gigabyte of device memory that all benchmarks share. It starts with random bits.
char* arena();

// Leaves none of the arena in the L2 cache.
void flush_l2();

// The median time from one event to another around `work`, in nanoseconds. All three are queued
// behind a kernel that runs for `head_start_us`, so that the host's time is left out.
double median_ns(const std::function<void()>& work, int head_start_us = 100);

// The same, with the L2 cache flushed before each run, as a benchmark of the course has it.
double cold_ns(const std::function<void()>& work);

// A kernel's link to the host: how long to loop, and where to leave the cycles that it took.
struct Probe {
  int iterations;
  unsigned zero;  // The compiler cannot know that it is.
  long long* cycles;

  __device__ long long start() const {
    __syncthreads();
    return clock64();
  }
  __device__ void stop(long long started) const {
    __syncthreads();
    if (threadIdx.x == 0) cycles[blockIdx.x] = clock64() - started;
  }
  // Makes the compiler compute `value`, and the warp wait for it.
  template <typename T>
  __device__ void keep(T value) const {
    if (value == T(0x5eed) && zero) *cycles = 0;
  }
};

Probe make_probe(int iterations);

// The cycles of one iteration in the last launch that used `probe`: the mean of its blocks.
double read_cycles(const Probe& probe, int blocks = 1);

// The cycles of one iteration of kernel(probe, arguments...), run as one block with warm caches.
template <typename Kernel, typename... Arguments>
double block_cycles(Kernel kernel, int threads, Arguments... arguments) {
  const Probe probe = make_probe(256);
  for (int run = 0; run < 2; ++run) kernel<<<1, threads>>>(probe, arguments...);
  return read_cycles(probe);
}

// Scatters consecutive numbers. On the bits of `mask`, which are the lowest, it is a permutation.
__host__ __device__ inline unsigned scramble(unsigned x, unsigned mask = ~0u) {
  x = x * 0x9e3779b1u & mask;
  x = (x ^ x >> 11) * 0x85ebca6bu & mask;
  return x ^ x >> 13;
}

__device__ inline unsigned thread_id() { return blockIdx.x * blockDim.x + threadIdx.x; }
__device__ inline unsigned thread_count() { return gridDim.x * blockDim.x; }

__device__ inline unsigned shared_address(const void* pointer) {
  return static_cast<unsigned>(__cvta_generic_to_shared(pointer));
}

// One word that depends on all of a loaded value.
__device__ inline unsigned fold(unsigned v) { return v; }
__device__ inline unsigned fold(uint2 v) { return v.x ^ v.y; }
__device__ inline unsigned fold(uint4 v) { return v.x ^ v.y ^ v.z ^ v.w; }
