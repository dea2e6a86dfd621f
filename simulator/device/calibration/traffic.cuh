// The rate of global loads, stores and atomics on more data than the L1 cache holds.
#pragma once

#include "harness.cuh"

// Patterns give the byte offset of access i, in a set of `bytes`, which is a power of two.
struct InOrder {
  unsigned bytes, stride;
  __device__ unsigned operator()(unsigned i) const { return i * stride & (bytes - 1); }
};

// Each group of kLanes lanes accesses neighbouring elements of kWidth bytes at a random place.
template <unsigned kLanes, unsigned kWidth>
struct AtRandom {
  unsigned bytes;
  __device__ unsigned operator()(unsigned i) const {
    return (scramble(i / kLanes) * kLanes + i % kLanes) * kWidth & (bytes - 1);
  }
};

template <typename T>
struct Read {
  __device__ unsigned operator()(char* address, unsigned) const {
    return fold(*reinterpret_cast<const T*>(address));
  }
};

template <typename T>
struct Write {
  __device__ unsigned operator()(char* address, unsigned i) const {
    *reinterpret_cast<T*>(address) = T{i};
    return 0;
  }
};

constexpr int kTrafficUnroll = 8;

template <typename Access, typename Pattern>
__global__ void __launch_bounds__(kFullBlock)
    make_traffic(Probe probe, char* data, Pattern pattern) {
  unsigned index = blockIdx.x * blockDim.x * kTrafficUnroll + threadIdx.x, folded = 0;
#pragma unroll 1
  for (int i = 0; i < probe.iterations; ++i, index += thread_count() * kTrafficUnroll) {
#pragma unroll
    for (int k = 0; k < kTrafficUnroll; ++k) {
      const unsigned each = index + k * blockDim.x;
      folded ^= Access{}(data + pattern(each), each);
    }
  }
  probe.keep(folded);
}

// Lanes' accesses in a nanosecond, when all SMs make `accesses` of them.
template <typename Access, typename Pattern>
double gpu_per_ns(Pattern pattern, unsigned accesses) {
  constexpr int kThreads = 256;
  const Probe probe = make_probe(1);
  const int blocks = accesses / (kThreads * kTrafficUnroll);
  return accesses /
         median_ns([&] { make_traffic<Access><<<blocks, kThreads>>>(probe, arena(), pattern); });
}

// Lanes' accesses in a cycle, when one SM makes `accesses` of them.
template <typename Access, typename Pattern>
double sm_per_cycle(Pattern pattern, unsigned accesses) {
  const Probe probe = make_probe(accesses / (kFullBlock * kTrafficUnroll));
  const double ns =
      median_ns([&] { make_traffic<Access><<<1, kFullBlock>>>(probe, arena(), pattern); });
  return accesses / ns / clock_ghz();
}
