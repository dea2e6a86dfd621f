// Branches, barriers, fences and special registers.
#include "harness.cuh"

namespace {

constexpr int kUnroll = 16;

// The loop's counter and test issue while the FFMAs wait for each other. Only its branch adds time.
template <int kLength>
__global__ void ffma_loop(Probe probe) {
  float x = threadIdx.x;
  const long long started = probe.start();
#pragma unroll 1
  for (int i = 0; i < probe.iterations; ++i) {
#pragma unroll
    for (int k = 0; k < kLength; ++k) x = fmaf(x, x, 1.0f);
  }
  probe.keep(x);
  probe.stop(started);
}

// Jumps over a loop of one iteration, which the compiler cannot turn into predicated instructions.
__device__ void branch_over(bool taken, unsigned& zero) {
  asm volatile(R"({
    .reg .pred taken, again;
    setp.ne.u32 taken, %1, 0;
    @taken bra after;
  body:
    .pragma "nounroll";
    mul.lo.u32 %0, %0, %0;
    setp.ne.u32 again, %0, 0;
    @again bra body;
  after:
  })"
               : "+r"(zero)
               : "r"(unsigned{taken}));
}

// Every warp takes every branch. Two conditions alternate, so that no branch decides the next.
__global__ void uniform_branches(Probe probe, bool first, bool second) {
  unsigned zero = probe.zero;
  const long long started = probe.start();
#pragma unroll 1
  for (int i = 0; i < probe.iterations; ++i) {
#pragma unroll
    for (int k = 0; k < kUnroll; ++k) branch_over(k % 2 ? first : second, zero);
  }
  probe.keep(zero);
  probe.stop(started);
}

__global__ void lane_branches(Probe probe, unsigned lanes_that_jump) {
  unsigned zero = probe.zero * threadIdx.x;
  const long long started = probe.start();
#pragma unroll 1
  for (int i = 0; i < probe.iterations; ++i) {
    branch_over(threadIdx.x < lanes_that_jump, zero);
    __syncwarp();
  }
  probe.keep(zero);
  probe.stop(started);
}

// %warpid may change, so it is read anew in each iteration, and the loop's test waits for it. It is
// a bit field of a special register, so the loop without it takes a bit field too.
template <bool kRead>
__global__ void special_register_loop(Probe probe) {
  const unsigned zero = probe.zero * threadIdx.x;
  const long long started = probe.start();
  int i = 0;
#pragma unroll 1
  while (i < probe.iterations) {
    unsigned value = i;
    if (kRead) asm volatile("mov.u32 %0, %%warpid;" : "=r"(value));
    if (!kRead) asm volatile("bfe.u32 %0, %0, 8, 7;" : "+r"(value));
    i += 1 + (value & zero);
  }
  probe.keep(i);
  probe.stop(started);
}

__global__ void block_barriers(Probe probe) {
  const long long started = probe.start();
#pragma unroll 1
  for (int i = 0; i < probe.iterations; ++i) {
#pragma unroll
    for (int k = 0; k < kUnroll; ++k) __syncthreads();
  }
  probe.stop(started);
}

template <bool kStore>
__global__ void device_fences(Probe probe, int* data) {
  const long long started = probe.start();
#pragma unroll 1
  for (int i = 0; i < probe.iterations; ++i) {
    if (kStore) data[i * kWarp + threadIdx.x] = i;
    __threadfence();
  }
  probe.stop(started);
}

void branches() {
  const double one_branch = block_cycles(ffma_loop<32>, kWarp);
  const double two_branches = 2 * block_cycles(ffma_loop<16>, kWarp);
  record("branch_latency", two_branches - one_branch, "cycles");

  const double saturated = block_cycles(uniform_branches, kFullBlock, true, true);
  record("branch_interval", saturated / (kUnroll + 1) / (kFullBlockWarps / kSchedulers), "cycles");

  const double together = block_cycles(lane_branches, kWarp, 0);
  record("divergence_latency", block_cycles(lane_branches, kWarp, kWarp / 2) - together, "cycles");
}

void special_registers() {
  const double without = block_cycles(special_register_loop<false>, kWarp);
  record("s2r_latency", block_cycles(special_register_loop<true>, kWarp) - without, "cycles");
}

// A barrier takes barrier_latency + barrier_warp_cycles × warps.
void barriers() {
  constexpr int kFew = 4;
  const double few = block_cycles(block_barriers, kFew * kWarp) / kUnroll;
  const double many = block_cycles(block_barriers, kFullBlock) / kUnroll;
  const double each_warp = (many - few) / (kFullBlockWarps - kFew);
  record("barrier_latency", few - kFew * each_warp, "cycles");
  record("barrier_warp_cycles", each_warp, "cycles");
}

void fences() {
  int* data = reinterpret_cast<int*>(arena());
  record("fence_latency", block_cycles(device_fences<false>, kWarp, data), "cycles");
  record("fence_store_latency", block_cycles(device_fences<true>, kWarp, data), "cycles");
}

const Family family("control", {branches, special_registers, barriers, fences});

}  // namespace
