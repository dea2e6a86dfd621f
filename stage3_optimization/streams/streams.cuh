// Streams: keys start on the host, the GPU scrambles them, and the results must end on the host.
// This time the copies are part of the problem.
// The largest size that the check gives is n = 9,000,011.
#pragma once

#include <algorithm>
#include <memory>
#include <vector>

#include "common/common.cuh"

using Key = unsigned;

// Set up once and run many times, as for the frames of a video. It owns the host's arrays too.
struct Pipeline {
  Pipeline(int n, int rounds) : n(n), rounds(rounds) {}
  virtual ~Pipeline() = default;
  Pipeline(const Pipeline&) = delete;
  Pipeline& operator=(const Pipeline&) = delete;

  // Sets out[i] = scramble(in[i], rounds) for every i below n, and returns when that is done.
  virtual void run() = 0;

  const int n, rounds;
  Key* in = nullptr;  // both in host memory
  Key* out = nullptr;
};

// What each step defines.
std::unique_ptr<Pipeline> make_pipeline(int n, int rounds);

// Stands for any work on one element. `rounds` sets how long the kernel takes.
__host__ __device__ inline Key scramble(Key key, int rounds) {
  for (int round = 0; round < rounds; ++round) key = (key ^ (key >> 15)) * 2654435761U + 1;
  return key;
}

// With this many, an H100 takes nearly as long to scramble a key as to copy it one way.
constexpr int kRounds = 400;

// The CPU baseline, on one core.
inline std::vector<Key> scramble_cpu(std::vector<Key> keys, int rounds) {
  for (Key& key : keys) key = scramble(key, rounds);
  return keys;
}

inline std::vector<Key> random_keys(int n, std::uint64_t seed) {
  return random_integers<Key>(n, seed, 0, 1 << 30);
}

// Each key crosses to the device once, and back once.
inline Work streams_work(double n) { return {2 * n * sizeof(Key), 0}; }

// A step's main(): scrambles random keys on the GPU and on the CPU, and compares.
inline int run_streams(decltype(make_pipeline)* make) {
  constexpr int kSize = 1 << 20;
  const std::vector<Key> keys = random_keys(kSize, 1);
  const std::unique_ptr<Pipeline> pipeline = make(kSize, kRounds);
  std::fill_n(pipeline->in, kSize, 0);
  pipeline->run();  // warm up: a first launch loads the kernel
  std::copy(keys.begin(), keys.end(), pipeline->in);

  GpuTimer gpu;
  gpu.start();
  pipeline->run();
  const float gpu_ms = gpu.stop_ms();
  const std::vector<Key> got(pipeline->out, pipeline->out + kSize);

  CpuTimer cpu;
  cpu.start();
  const std::vector<Key> want = scramble_cpu(keys, kRounds);
  const float cpu_ms = cpu.stop_ms();
  return print_result(got == want, gpu_ms, cpu_ms, streams_work(kSize));
}
