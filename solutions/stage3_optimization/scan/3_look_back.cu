// Scan, step 3: one pass, with a look-back.
//
// Step 2 writes every element, reads it back and writes it again. Here a block keeps its tile in
// registers while it finds the sum of the tiles before, from what those have published so far.
#include "stage3_optimization/scan/one_pass.cuh"

constexpr int kBlock = 256;
constexpr int kItems = 32;  // elements for each thread
constexpr int kTile = kBlock * kItems;

__device__ int look_back(Slot* slots, int tile, int total) {
  if (threadIdx.x != 0) return 0;
  int before = 0;
  // TODO: publish this tile's total. Walk back, waiting at each empty status and adding up the
  // sums, as far as a prefix. Then publish this tile's own prefix.
  publish(slots[tile], {kTotal, total});
  for (int other = tile - 1; other >= 0; --other) {
    Status status = peek(slots[other]);
    while (status.state == kEmpty) status = peek(slots[other]);
    before += status.sum;
    if (status.state == kPrefix) break;
  }
  publish(slots[tile], {kPrefix, before + total});
  // END
  return before;
}

// A warp takes kItems rows of 32 neighbouring elements, one row after another.
__global__ void __launch_bounds__(kBlock)
    scan_kernel(const int* in, int* out, int n, int* tickets, Slot* slots) {
  int tile = draw_tile(tickets);
  int lane = threadIdx.x % kWarp, warp = threadIdx.x / kWarp;
  int first = tile * kTile + warp * kItems * kWarp + lane;

  int values[kItems];
  int total = 0;
#pragma unroll
  for (int row = 0; row < kItems; ++row) {
    int i = first + row * kWarp;
    values[row] = i < n ? in[i] : 0;
    total += values[row];
  }

  int before_row = sum_before_warp(slots, tile, total);
#pragma unroll
  for (int row = 0; row < kItems; ++row) {
    int i = first + row * kWarp;
    int sum = before_row + warp_scan(values[row]);
    if (i < n) out[i] = sum;
    before_row = __shfl_sync(0xffffffff, sum, kWarp - 1);
  }
}

void scan(const int* in, int* out, int n, int* scratch) {
  launch_tiles(scan_kernel, ceil_div(n, kTile), kBlock, in, out, n, scratch);
}

int main() { return run_scan(scan); }
