// Loads that hit the L1 cache. A `_cycles` figure is for a saturated SM.
#include <algorithm>

#include "chase.cuh"

namespace {

constexpr int kUnroll = 8;

template <typename T>
__global__ void __launch_bounds__(kFullBlock)
    reload(Probe probe, const char* data, unsigned lane_stride) {
  data += threadIdx.x % kWarp * lane_stride;
  unsigned folded = 0;
  const long long started = probe.start();
#pragma unroll 1
  for (int i = 0; i < probe.iterations * kUnroll; ++i, data += probe.zero) {
#pragma unroll
    for (int k = 0; k < kUnroll; ++k) folded ^= fold(*reinterpret_cast<const T*>(data + k * 512));
  }
  probe.keep(folded);
  probe.stop(started);
}

template <typename T>
double request_cycles(unsigned lane_stride) {
  return block_cycles(reload<T>, kFullBlock, arena(), lane_stride) / (kUnroll * kUnroll) /
         kFullBlockWarps;
}

void requests() {
  record("ldg32_cycles", request_cycles<unsigned>(4), "cycles");
  record("ldg128_cycles", request_cycles<uint4>(16), "cycles");
  record("ldg_broadcast_cycles", request_cycles<unsigned>(0), "cycles");
}

// For each line of a request whose 32 lanes hit 32 lines.
void lines() {
  const auto line_cycles = [](unsigned stride) { return request_cycles<unsigned>(stride) / kWarp; };
  record("l1_line_cycles", line_cycles(kLine + 4), "cycles");
  record("l1_same_bank_line_cycles", line_cycles(kLine), "cycles");
  record("l1_same_set_line_cycles", std::max(line_cycles(4 * kKB), line_cycles(8 * kKB)), "cycles");
}

double reread_latency(unsigned bytes) {
  const Trail trail = lay_trail(bytes, false);
  return chase_cycles(trail, 1, 1, 2 * trail.lines, 8192);
}

// The capacity is the largest set whose mean latency is still close to a hit's.
void latency_and_capacity() {
  constexpr unsigned kStep = 4 * kKB;
  const double hit = reread_latency(kStep);
  record("l1_latency", hit, "cycles");
  unsigned bytes = kStep;
  while (bytes < kMB && reread_latency(bytes + kStep) < 1.5 * hit) bytes += kStep;
  record("l1_bytes", bytes, "bytes");
}

const Family family("l1", {requests, lines, latency_and_capacity});

}  // namespace
