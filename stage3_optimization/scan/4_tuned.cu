// Scan, step 4: a warp looks back.
//
// In step 3 one thread walks back a tile at a time, while its whole block waits. A warp inspects
// 32 tiles in the same time. The elements move 16 bytes at a time, too.
//
// What limits it now: device memory. The other blocks on an SM keep it busy while one waits.
#include <cassert>
#include <cstdint>

#include "stage3_optimization/scan/one_pass.cuh"

constexpr int kBlock = 256;
constexpr int kBlocksPerSm = 3;
constexpr int kQuads = 14;  // int4s for each thread
constexpr int kTile = kBlock * kQuads * 4;

__device__ int look_back(Slot* slots, int tile, int total) {
  int lane = threadIdx.x;
  int before = 0;
  if (lane == 0) publish(slots[tile], {kTotal, total});
  // TODO: let lane l inspect tile - 1 - l. Add the sums as far as the nearest prefix, and if there
  // is none, go on with the 32 tiles before those.
  for (int other = tile - 1; lane == 0 && other >= 0; --other) {
    Status status = peek(slots[other]);
    while (status.state == kEmpty) status = peek(slots[other]);
    before += status.sum;
    if (status.state == kPrefix) break;
  }
  if (lane == 0) publish(slots[tile], {kPrefix, before + total});
  return before;
}

// Elements i to i + 3, with zeros for those past the end.
__device__ int4 load_quad(const int* in, int i, int n) {
  if (i + 4 <= n) return *reinterpret_cast<const int4*>(in + i);
  return {i < n ? in[i] : 0, i + 1 < n ? in[i + 1] : 0, i + 2 < n ? in[i + 2] : 0, 0};
}

__device__ void store_quad(int* out, int i, int n, int4 quad) {
  if (i + 4 <= n) {
    *reinterpret_cast<int4*>(out + i) = quad;
  } else {
    if (i < n) out[i] = quad.x;
    if (i + 1 < n) out[i + 1] = quad.y;
    if (i + 2 < n) out[i + 2] = quad.z;
  }
}

// A warp takes kQuads rows of 128 neighbouring elements, one row after another.
__global__ void __launch_bounds__(kBlock, kBlocksPerSm)
    scan_kernel(const int* __restrict__ in, int* out, int n, int* tickets, Slot* slots) {
  constexpr int kRow = 4 * kWarp;
  int tile = draw_tile(tickets);
  int lane = threadIdx.x % kWarp, warp = threadIdx.x / kWarp;
  int first = tile * kTile + warp * kQuads * kRow + 4 * lane;

  int4 quads[kQuads];
#pragma unroll
  for (int row = 0; row < kQuads; ++row) quads[row] = load_quad(in, first + row * kRow, n);
  int total = 0;
#pragma unroll
  for (int4 quad : quads) total += quad.x + quad.y + quad.z + quad.w;

  int before_row = sum_before_warp(slots, tile, total);
#pragma unroll
  for (int row = 0; row < kQuads; ++row) {
    int4 quad = quads[row];
    int w = before_row + warp_scan(quad.x + quad.y + quad.z + quad.w);
    int z = w - quad.w, y = z - quad.z, x = y - quad.y;
    store_quad(out, first + row * kRow, n, {x, y, z, w});
    before_row = __shfl_sync(0xffffffff, w, kWarp - 1);
  }
}

void scan(const int* in, int* out, int n, int* scratch) {
  assert(reinterpret_cast<std::uintptr_t>(in) % sizeof(int4) == 0);  // as cudaMalloc gives
  assert(reinterpret_cast<std::uintptr_t>(out) % sizeof(int4) == 0);
  launch_tiles(scan_kernel, ceil_div(n, kTile), kBlock, in, out, n, scratch);
}

int main() { return run_scan(scan); }
