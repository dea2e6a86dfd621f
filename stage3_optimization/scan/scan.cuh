// Scan: the running totals of n ints.
// The largest size that the check gives is n = 30,000,001.
#pragma once

#include <cstddef>
#include <numeric>
#include <utility>
#include <vector>

#include "stage3_optimization/harness.cuh"

// What each step defines: out[i] = in[0] + ... + in[i]. The pointers are device memory, as
// cudaMalloc returns it. `scratch` has room for scratch_ints(n), and holds nothing in particular.
void scan(const int* in, int* out, int n, int* scratch);

// Step 1 is never given more than this.
constexpr int kOneBlock = 1024;

// Enough for the tiles' totals of any sensible design.
constexpr int scratch_ints(int n) { return n / 16 + (1 << 12); }

// Whoever times this hands in `out`, so that allocating it is not counted.
inline std::vector<int> scan_cpu(const std::vector<int>& in, std::vector<int> out = {}) {
  out.resize(in.size());
  std::partial_sum(in.begin(), in.end(), out.begin());
  return out;
}

// Each element is read once and written once.
inline Work scan_work(double n) { return {2 * n * sizeof(int), 0}; }

inline int run_scan(decltype(scan)* step, int n = 1 << 20) {
  const std::vector<int> in = random_integers<int>(n, 1, -100, 100);
  const DeviceBuffer<int> device_in(in), out(n), scratch(scratch_ints(n));
  const float gpu_ms = milliseconds_on_gpu([&] { step(device_in, out, n, scratch); });
  std::vector<int> want(n);
  const float cpu_ms = milliseconds_on_cpu([&] { want = scan_cpu(in, std::move(want)); });
  return print_result(out.to_host() == want, gpu_ms, cpu_ms, scan_work(n));
}
