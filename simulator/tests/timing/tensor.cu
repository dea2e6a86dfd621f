// Matrix products on tensor cores, and tiles that arrive by asynchronous copies.
#include <cuda_fp16.h>
#include <cuda_pipeline.h>
#include <mma.h>

#include "timed.cuh"

using namespace nvcuda::wmma;
using A = fragment<matrix_a, 16, 16, 16, half, row_major>;
using B = fragment<matrix_b, 16, 16, 16, half, col_major>;
using C = fragment<accumulator, 16, 16, 16, float>;

__global__ void wmma_global(const half* a, const half* b, float* c, int n) {
  int row = (blockIdx.y * blockDim.y + threadIdx.y) * 16, col = blockIdx.x * 16;
  A left;
  B right;
  C sum;
  fill_fragment(sum, 0.0f);
  for (int k = 0; k < n; k += 16) {
    load_matrix_sync(left, a + row * n + k, n);
    load_matrix_sync(right, b + col * n + k, n);
    mma_sync(sum, left, right, sum);
  }
  store_matrix_sync(c + row * n + col, sum, n, mem_row_major);
}
// Four warps compute 64 x 64 outputs, from kStages tiles of 32 along k whose rows are kPitch apart.
template <int kStages, int kPitch>
__global__ void wmma_staged(const half* a, const half* b, float* c, int n) {
  __shared__ __align__(32) half tiles[kStages][2][64][kPitch];
  int top = blockIdx.y * 64, side = blockIdx.x * 64, row = threadIdx.x / 64 * 32,
      col = threadIdx.x / 32 % 2 * 32;
  auto fetch = [&](int step) {
    for (int i = threadIdx.x; i < 256 && step < n / 32; i += 128) {
      int r = i / 4, k = i % 4 * 8;
      __pipeline_memcpy_async(&tiles[step % kStages][0][r][k], a + (top + r) * n + step * 32 + k,
                              16);
      __pipeline_memcpy_async(&tiles[step % kStages][1][r][k], b + (side + r) * n + step * 32 + k,
                              16);
    }
    __pipeline_commit();
  };
  C sums[4];
  for (C& sum : sums) fill_fragment(sum, 0.0f);
  for (int step = 0; step < kStages - 1; ++step) fetch(step);
  for (int step = 0; step < n / 32; ++step) {
    fetch(step + kStages - 1);
    __pipeline_wait_prior(kStages - 1);
    __syncthreads();
    for (int k = 0; k < 32; k += 16) {
      A left[2];
      B right[2];
      for (int i = 0; i < 2; ++i) {
        load_matrix_sync(left[i], &tiles[step % kStages][0][row + 16 * i][k], kPitch);
        load_matrix_sync(right[i], &tiles[step % kStages][1][col + 16 * i][k], kPitch);
      }
      for (int i = 0; i < 4; ++i) mma_sync(sums[i], left[i / 2], right[i % 2], sums[i]);
    }
    __syncthreads();
  }
  for (int i = 0; i < 4; ++i)
    store_matrix_sync(c + (top + row + i / 2 * 16) * n + side + col + i % 2 * 16, sums[i], n,
                      mem_row_major);
}
// Each warp multiplies its own 16 x 16 matrix by a 16 x 8 one, again and again.
__global__ void mma_power(const uint4* matrices, float* out, int turns) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  uint4 a = matrices[i];
  float c[4] = {};
  for (int t = 0; t < turns; ++t)
    asm volatile(
        "mma.sync.aligned.m16n8k16.row.col.f32.f16.f16.f32 {%0,%1,%2,%3}, {%4,%5,%6,%7}, {%4,%5}, "
        "{%0,%1,%2,%3};"
        : "+f"(c[0]), "+f"(c[1]), "+f"(c[2]), "+f"(c[3])
        : "r"(a.x), "r"(a.y), "r"(a.z), "r"(a.w));
  out[i] = c[0] + c[1] + c[2] + c[3];
}
// A few blocks stream through an array, and sum products of neighbours within each tile.
template <int kStages>
__global__ void stream_tiles(const float4* in, float* out, int steps) {
  __shared__ float4 tiles[kStages][256];
  int t = threadIdx.x;
  auto fetch = [&](int step) {
    if (step < steps)
      __pipeline_memcpy_async(&tiles[step % kStages][t], &in[(blockIdx.x * steps + step) * 256 + t],
                              16);
    __pipeline_commit();
  };
  float sum = 0;
  for (int step = 0; step < kStages - 1; ++step) fetch(step);
  for (int step = 0; step < steps; ++step) {
    fetch(step + kStages - 1);
    __pipeline_wait_prior(kStages - 1);
    __syncthreads();
    float4 u = tiles[step % kStages][t], v = tiles[step % kStages][(t + 1) % 256];
    sum += u.x * v.x + u.y * v.y + u.z * v.z + u.w * v.w;
    __syncthreads();
  }
  out[blockIdx.x * 256 + t] = sum;
}

int main() {
  const int n = 2048, steps = 128;
  auto random = [](int i) {
    return __half_raw{static_cast<unsigned short>(0x3000 + mix(i) % 0xc00)};
  };
  half *a = array<half>(n * n, random), *b = array<half>(n * n, random);
  float *c = zeros<float>(n * n), *data = floats(128 * steps * 1024);
  const dim3 grid(n / 64, n / 64);
  timed("wmma from global",
        [&] { wmma_global<<<dim3(n / 16, n / 64), dim3(32, 4)>>>(a, b, c, n); });
  timed("wmma from shared", [&] { wmma_staged<1, 32><<<grid, 128>>>(a, b, c, n); });
  timed("wmma padded", [&] { wmma_staged<1, 40><<<grid, 128>>>(a, b, c, n); });
  timed("wmma in 3 stages", [&] { wmma_staged<3, 40><<<grid, 128>>>(a, b, c, n); });
  timed("mma chain", [&] { mma_power<<<1024, 256>>>((uint4*)a, c, 1000); });
  timed("stream in 1 stage", [&] { stream_tiles<1><<<128, 256>>>((float4*)data, c, steps); });
  timed("stream in 4 stages", [&] { stream_tiles<4><<<128, 256>>>((float4*)data, c, steps); });
}
