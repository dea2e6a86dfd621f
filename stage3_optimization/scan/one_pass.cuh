// What steps 3 and 4 share: sums over a warp, the tiles' statuses, and the launch.
#pragma once

#include <cuda/atomic>

#include "stage3_optimization/lanes.cuh"
#include "stage3_optimization/scan/scan.cuh"
#include "stage3_optimization/scan/status.cuh"

// Each step defines this. It publishes this tile's status, and returns, in lane 0, the sum of all
// the tiles before it. The 32 lanes of the block's first warp call it, with the same arguments.
__device__ int look_back(Slot* slots, int tile, int total);

// An atomic access really goes to memory each time, where a plain one could be kept in a register
// or in this SM's cache. Relaxed is enough, since a status vouches for no other data.
using SharedStatus = cuda::atomic_ref<Status, cuda::thread_scope_device>;

__device__ inline void publish(Slot& slot, Status status) {
  SharedStatus(slot.status).store(status, cuda::memory_order_relaxed);
}

__device__ inline Status peek(Slot& slot) {
  return SharedStatus(slot.status).load(cuda::memory_order_relaxed);
}

// The sum of `value` over the warp, in every lane.
__device__ inline int warp_sum(int value) {
  for (int distance = kWarp / 2; distance > 0; distance /= 2) {
    value += __shfl_xor_sync(0xffffffff, value, distance);
  }
  return value;
}

// The sum of `value` over this lane and those below it: step 1's rounds, with shuffles.
__device__ inline int warp_scan(int value) {
  int lane = threadIdx.x % kWarp;
  for (int distance = 1; distance < kWarp; distance *= 2) {
    int below = __shfl_up_sync(0xffffffff, value, distance);
    if (lane >= distance) value += below;
  }
  return value;
}

// The block's tile. Blocks need not start in the order of blockIdx, so each draws a ticket: then
// every tile that it may wait for belongs to a block that has started.
__device__ inline int draw_tile(int* tickets) {
  __shared__ int tile;
  if (threadIdx.x == 0) tile = atomicAdd(tickets, 1);
  __syncthreads();
  return tile;
}

// Given the sum of each thread's elements, returns the sum of all that come before this warp's.
__device__ inline int sum_before_warp(Slot* slots, int tile, int thread_total) {
  __shared__ int sums[kWarp];
  int lane = threadIdx.x % kWarp, warp = threadIdx.x / kWarp;
  int warp_total = warp_sum(thread_total);
  if (lane == 0) sums[warp] = warp_total;
  __syncthreads();
  if (warp == 0) {
    int own = lane < blockDim.x / kWarp ? sums[lane] : 0;
    int running = warp_scan(own);
    int before_tile = look_back(slots, tile, __shfl_sync(0xffffffff, running, kWarp - 1));
    sums[lane] = __shfl_sync(0xffffffff, before_tile, 0) + running - own;
  }
  __syncthreads();
  return sums[warp];
}

using ScanKernel = void(const int* in, int* out, int n, int* tickets, Slot* slots);

// The scratch space holds the ticket counter and then a slot for each tile, all starting at 0.
inline void launch_tiles(ScanKernel* kernel, int tiles, int block, const int* in, int* out, int n,
                         int* scratch) {
  CUDA_CHECK(cudaMemset(scratch, 0, (1 + tiles) * sizeof(Slot)));
  kernel<<<tiles, block>>>(in, out, n, scratch, reinterpret_cast<Slot*>(scratch) + 1);
  CUDA_CHECK(cudaGetLastError());
}

// In a small run a tile seldom has to wait or to look far, so the check stages such moments.
__global__ void rehearsal_kernel(Slot* slots, int tile, int total, int late_tile, Status late,
                                 int* before) {
  if (threadIdx.x < kWarp) {
    int sum = look_back(slots, tile, total);
    if (threadIdx.x == 0) *before = sum;
  } else {
    while (peek(slots[tile]).state == kEmpty) continue;
    publish(slots[late_tile], late);
  }
}

void rehearse_look_back(Slot* slots, int tile, int total, int late_tile, Status late, int* before) {
  rehearsal_kernel<<<1, kWarp + 1>>>(slots, tile, total, late_tile, late, before);
  CUDA_CHECK(cudaGetLastError());
}
