// Warps: three small problems that go faster when the 32 lanes of a warp act together.
// Every pointer that a step is given is device memory.
// The largest size that the check gives is n = 2,000,003, or 40,009 x 131.
#pragma once

#include <algorithm>
#include <cstddef>
#include <iterator>
#include <utility>
#include <vector>

#include "stage3_optimization/harness.cuh"
#include "stage3_optimization/lanes.cuh"

// Step 1: elements at even indices go through scramble_even, and the others through scramble_odd.
void scramble(const unsigned* in, unsigned* out, int n, int rounds);

// Each round is one of George Marsaglia's xorshift generator.
__host__ __device__ inline unsigned scramble_even(unsigned x, int rounds) {
  for (int round = 0; round < rounds; ++round) {
    x ^= x << 13;
    x ^= x >> 17;
    x ^= x << 5;
  }
  return x;
}

// As many operations, but other ones. The constants are MurmurHash3's.
__host__ __device__ inline unsigned scramble_odd(unsigned x, int rounds) {
  for (int round = 0; round < rounds; ++round) {
    x = (x ^ (x >> 16)) * 0x85ebca6b;
    x = (x ^ (x >> 13)) * 0xc2b2ae35;
  }
  return x;
}

inline std::vector<unsigned> scramble_cpu(std::vector<unsigned> values, int rounds) {
  for (std::size_t i = 0; i < values.size(); ++i) {
    values[i] = i % 2 == 0 ? scramble_even(values[i], rounds) : scramble_odd(values[i], rounds);
  }
  return values;
}

inline Work scramble_work(double n) { return {2 * n * sizeof(unsigned), 0}; }

inline int run_scramble(decltype(scramble)* step) {
  constexpr int kSize = 1 << 18, kRounds = 64;
  const std::vector<unsigned> in = random_integers<unsigned>(kSize, 1, 1, 1 << 30);
  const DeviceBuffer<unsigned> device_in(in), out(kSize);
  const float gpu_ms = milliseconds_on_gpu([&] { step(device_in, out, kSize, kRounds); });
  std::vector<unsigned> want;
  const float cpu_ms = milliseconds_on_cpu([&] { want = scramble_cpu(in, kRounds); });
  return print_result(out.to_host() == want, gpu_ms, cpu_ms, scramble_work(kSize));
}

// Step 2: divides each element of a row-major matrix by the sum of its row, which is positive.
void normalize_rows(const float* in, float* out, int rows, int cols);

// Whoever times this hands in `out`, so that allocating it is not counted.
inline std::vector<float> normalize_rows_cpu(const std::vector<float>& in, int cols,
                                             std::vector<float> out = {}) {
  out.resize(in.size());
  for (std::size_t row = 0; row < in.size(); row += cols) {
    double sum = 0;
    for (std::size_t i = row; i < row + cols; ++i) sum += in[i];
    for (std::size_t i = row; i < row + cols; ++i) out[i] = static_cast<float>(in[i] / sum);
  }
  return out;
}

// An addition and a division for each element.
inline Work normalize_work(double elements) { return {2 * elements * sizeof(float), 2 * elements}; }

inline int run_normalize(decltype(normalize_rows)* step) {
  constexpr int kRows = 1 << 14, kCols = 64;
  const std::vector<float> in = random_floats(std::size_t{kRows} * kCols, 1, 1, 2);
  const DeviceBuffer<float> device_in(in), out(in.size());
  const float gpu_ms = milliseconds_on_gpu([&] { step(device_in, out, kRows, kCols); });
  std::vector<float> want(in.size());
  const float cpu_ms =
      milliseconds_on_cpu([&] { want = normalize_rows_cpu(in, kCols, std::move(want)); });
  const bool right = all_close(out.to_host(), want, 1e-6);
  return print_result(right, gpu_ms, cpu_ms, normalize_work(kRows * kCols));
}

// Step 3: copies the elements above 0 to the start of `out`, in any order, and sets *count.
void keep_positive(const int* in, int* out, int* count, int n);

inline std::vector<int> keep_positive_cpu(const std::vector<int>& in) {
  std::vector<int> out;
  std::copy_if(in.begin(), in.end(), std::back_inserter(out), [](int x) { return x > 0; });
  return out;
}

// The first `count` values, in ascending order: any two right answers are then equal.
inline std::vector<int> sorted_start(std::vector<int> values, std::size_t count) {
  values.resize(std::min(count, values.size()));
  std::sort(values.begin(), values.end());
  return values;
}

// Each element is read, and about half of them are written.
inline Work keep_positive_work(double n) { return {1.5 * n * sizeof(int), 0}; }

inline int run_keep_positive(decltype(keep_positive)* step) {
  constexpr int kSize = 1 << 20;
  const std::vector<int> in = random_integers<int>(kSize, 1, -999, 1000);
  const DeviceBuffer<int> device_in(in), out(in), count(1);
  const float gpu_ms = milliseconds_on_gpu([&] { step(device_in, out, count, kSize); });
  std::vector<int> want;
  const float cpu_ms = milliseconds_on_cpu([&] { want = keep_positive_cpu(in); });
  const bool right = sorted_start(out.to_host(), count.to_host()[0]) == sorted_start(want, kSize);
  return print_result(right, gpu_ms, cpu_ms, keep_positive_work(kSize));
}
