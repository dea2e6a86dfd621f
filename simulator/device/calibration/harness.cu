#include <algorithm>
#include <numeric>
#include <stdexcept>
#include <vector>

#include "harness.cuh"

namespace {

constexpr int kMostBlocks = 4096;

template <typename T>
T* allocate(size_t count) {
  T* device = nullptr;
  check(cudaMalloc(&device, count * sizeof(T)));
  return device;
}

__global__ void fill_random(unsigned* words, unsigned count) {
  for (unsigned i = thread_id(); i < count; i += thread_count()) words[i] = scramble(i);
}

__global__ void read_all(Probe probe, const uint4* data, unsigned count) {
  for (unsigned i = thread_id(); i < count; i += thread_count()) probe.keep(fold(data[i]));
}

__global__ void wait_cycles(long long cycles) {
  const long long started = clock64();
  while (clock64() - started < cycles) {
  }
}

__global__ void ffma_load(Probe probe) {
  float x = threadIdx.x;
  const long long started = probe.start();
#pragma unroll 64
  for (int i = 0; i < probe.iterations; ++i) x = fmaf(x, 0.5f, 1.0f);
  probe.keep(x);
  probe.stop(started);
}

void hold_up(int us) {
  static const long long cycles_per_us = attribute(cudaDevAttrClockRate) / 1000;
  wait_cycles<<<1, 1>>>(us * cycles_per_us);
}

double median_after(const std::function<void()>& before, const std::function<void()>& work,
                    int runs) {
  cudaEvent_t start, stop;
  check(cudaEventCreate(&start));
  check(cudaEventCreate(&stop));
  work();
  std::vector<float> ms(runs);
  for (float& each : ms) {
    before();
    check(cudaEventRecord(start));
    work();
    check(cudaGetLastError());
    check(cudaEventRecord(stop));
    check(cudaEventSynchronize(stop));
    check(cudaEventElapsedTime(&each, start, stop));
  }
  check(cudaEventDestroy(start));
  check(cudaEventDestroy(stop));
  std::sort(ms.begin(), ms.end());
  return ms[ms.size() / 2] * 1e6;
}

}  // namespace

void check(cudaError_t error) {
  if (error != cudaSuccess) throw std::runtime_error(cudaGetErrorString(error));
}

int attribute(cudaDeviceAttr which) {
  int value = 0;
  check(cudaDeviceGetAttribute(&value, which, 0));
  return value;
}

double clock_ghz() {
  static const double ghz = [] {
    const Probe probe = make_probe(1 << 22);
    const double ns = median_ns([&] { ffma_load<<<sm_count(), kFullBlock>>>(probe); });
    return read_cycles(probe, sm_count()) * probe.iterations / ns;
  }();
  return ghz;
}

char* arena() {
  static char* const memory = [] {
    constexpr unsigned kWords = kGB / sizeof(unsigned);
    unsigned* words = allocate<unsigned>(kWords);
    fill_random<<<kMostBlocks, 256>>>(words, kWords);
    return reinterpret_cast<char*>(words);
  }();
  return memory;
}

void flush_l2() {
  static const unsigned count = attribute(cudaDevAttrL2CacheSize) / sizeof(uint4) * 5;
  static const uint4* const other = allocate<uint4>(count);
  read_all<<<kMostBlocks, 256>>>(make_probe(0), other, count);
}

double median_ns(const std::function<void()>& work, int head_start_us) {
  return median_after([=] { hold_up(head_start_us); }, work, 7);
}

double cold_ns(const std::function<void()>& work) {
  const auto prepare = [] {
    hold_up(500);
    flush_l2();
  };
  return median_after(prepare, work, 101);
}

Probe make_probe(int iterations) {
  static long long* const cycles = allocate<long long>(kMostBlocks);
  return {iterations, 0, cycles};
}

double read_cycles(const Probe& probe, int blocks) {
  check(cudaGetLastError());
  std::vector<long long> cycles(blocks);
  check(cudaMemcpy(cycles.data(), probe.cycles, blocks * sizeof(long long), cudaMemcpyDefault));
  return std::accumulate(cycles.begin(), cycles.end(), 0.0) / blocks / probe.iterations;
}
