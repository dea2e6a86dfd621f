// Histogram: how often each of the 256 values occurs in n bytes.
// The largest size that the check gives is n = 50,000,017.
#pragma once

#include <cstdint>
#include <vector>

#include "stage3_optimization/harness.cuh"

constexpr int kBins = 256;

// What each step defines: bins[v] is the number of bytes of `in` that equal v. The pointers are
// device memory, as cudaMalloc returns it, and `bins` holds nothing in particular before the call.
void histogram(const std::uint8_t* in, unsigned* bins, int n);

inline std::vector<unsigned> histogram_cpu(const std::vector<std::uint8_t>& in) {
  std::vector<unsigned> bins(kBins);
  for (const std::uint8_t value : in) ++bins[value];
  return bins;
}

// Each byte is read once.
inline Work histogram_work(double n) { return {n, 0}; }

inline int run_histogram(decltype(histogram)* step) {
  constexpr int kSize = 1 << 22;
  const std::vector<std::uint8_t> in = random_integers<std::uint8_t>(kSize, 1, 0, kBins - 1);
  const DeviceBuffer<std::uint8_t> device_in(in);
  const DeviceBuffer<unsigned> bins(kBins);
  const float gpu_ms = milliseconds_on_gpu([&] { step(device_in, bins, kSize); });
  std::vector<unsigned> want;
  const float cpu_ms = milliseconds_on_cpu([&] { want = histogram_cpu(in); });
  return print_result(bins.to_host() == want, gpu_ms, cpu_ms, histogram_work(kSize));
}
