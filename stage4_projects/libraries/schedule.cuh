// Shortest job first: n jobs wait for one machine. Taking them in order of length makes the total
// of their waits as small as it can be.
// The largest size that the check gives is n = 3,000,017.
#pragma once

#include <algorithm>
#include <cstdint>
#include <numeric>
#include <vector>

#include "stage3_optimization/harness.cuh"

// What step 4 defines. It sorts `lengths`, sets waits[i] to the sum of the lengths before job i,
// and returns the sum of the waits. The pointers are device memory. The sums outgrow an int.
std::int64_t schedule(int* lengths, std::int64_t* waits, int n);

inline std::int64_t schedule_cpu(std::vector<int>& lengths, std::vector<std::int64_t>& waits) {
  std::sort(lengths.begin(), lengths.end());
  std::exclusive_scan(lengths.begin(), lengths.end(), waits.begin(), std::int64_t{0});
  return std::reduce(waits.begin(), waits.end());
}

// By default they are short enough for the total of 2^24 waits to fit 64 bits.
inline std::vector<int> random_lengths(int n, int longest = 100000) {
  return random_integers<int>(n, n, 1, longest);
}

// Each length is read and written once, and each wait is written.
inline Work schedule_work(double n) { return {n * (2 * sizeof(int) + sizeof(std::int64_t)), 0}; }

// The step's main(). A call leaves its array sorted, so the warm-up gets a copy of its own.
inline int run_schedule(decltype(schedule)* step) {
  constexpr int kSize = 1 << 20;
  std::vector<int> lengths = random_lengths(kSize);
  const DeviceBuffer<int> for_warm_up(lengths), device_lengths(lengths);
  const DeviceBuffer<std::int64_t> device_waits(kSize);
  step(for_warm_up, device_waits, kSize);
  GpuTimer gpu;
  gpu.start();
  const std::int64_t total = step(device_lengths, device_waits, kSize);
  const float gpu_ms = gpu.stop_ms();

  std::vector<std::int64_t> waits(kSize);
  std::int64_t want = 0;
  const float cpu_ms = milliseconds_on_cpu([&] { want = schedule_cpu(lengths, waits); });
  const bool right =
      total == want && device_lengths.to_host() == lengths && device_waits.to_host() == waits;
  return print_result(right, gpu_ms, cpu_ms, schedule_work(kSize));
}
