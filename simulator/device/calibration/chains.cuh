// An instruction's latency and interval, from chains in which each result is the next operand.
//
// A chain is a type with a constructor from a seed and an operand that the compiler cannot know,
// step(), which is one instruction, and result().
#pragma once

#include <string>

#include "harness.cuh"

constexpr int kChainUnroll = 256;

template <typename Chain>
__global__ void __launch_bounds__(kFullBlock) one_chain(Probe probe) {
  Chain chain(threadIdx.x, threadIdx.x * probe.zero);
  const long long started = probe.start();
#pragma unroll 1
  for (int i = 0; i < probe.iterations; ++i) {
#pragma unroll
    for (int k = 0; k < kChainUnroll; ++k) chain.step();
  }
  probe.keep(chain.result());
  probe.stop(started);
}

template <typename Chain>
__global__ void __launch_bounds__(kFullBlock) four_chains(Probe probe) {
  const unsigned t = threadIdx.x, operand = t * probe.zero;
  Chain chains[] = {{t, operand}, {t + 1, operand}, {t + 2, operand}, {t + 3, operand}};
  const long long started = probe.start();
#pragma unroll 1
  for (int i = 0; i < probe.iterations; ++i) {
#pragma unroll
    for (int k = 0; k < kChainUnroll; ++k) chains[k % 4].step();
  }
  for (const Chain& chain : chains) probe.keep(chain.result());
  probe.stop(started);
}

// Records NAME_latency, from one warp, and NAME_interval, from eight warps on each scheduler.
template <typename Chain>
void record_chain(const std::string& name, const char* file = __builtin_FILE(),
                  const char* function = __builtin_FUNCTION()) {
  constexpr int kWarpsEach = kFullBlockWarps / kSchedulers;
  const double latency = block_cycles(one_chain<Chain>, kWarp) / kChainUnroll;
  const double interval = block_cycles(four_chains<Chain>, kFullBlock) / kChainUnroll / kWarpsEach;
  record((name + "_latency").c_str(), latency, "cycles", file, function);
  record((name + "_interval").c_str(), interval, "cycles", file, function);
}
