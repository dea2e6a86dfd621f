// Normalising the rows of a matrix, with a thread, a warp or a block for each.
#include "timed.cuh"

constexpr int kCols = 1024;

__device__ float all_sum(float v) {
  for (int d = 16; d > 0; d /= 2) v += __shfl_xor_sync(~0u, v, d);
  return v;
}
__global__ void thread_row(const float* in, float* out, int cols) {
  int base = (blockIdx.x * blockDim.x + threadIdx.x) * cols;
  float mean = 0, var = 0;
  for (int c = 0; c < cols; ++c) mean += in[base + c] / cols;
  for (int c = 0; c < cols; ++c) var += (in[base + c] - mean) * (in[base + c] - mean);
  for (int c = 0; c < cols; ++c) out[base + c] = (in[base + c] - mean) * rsqrtf(var / cols + 1e-5f);
}
__global__ void warp_row(const float* in, float* out, int cols) {
  int t = blockIdx.x * blockDim.x + threadIdx.x, base = t / 32 * cols, lane = t % 32;
  float mean = 0, var = 0;
  for (int c = lane; c < cols; c += 32) mean += in[base + c];
  mean = all_sum(mean) / cols;
  for (int c = lane; c < cols; c += 32) var += (in[base + c] - mean) * (in[base + c] - mean);
  float scale = rsqrtf(all_sum(var) / cols + 1e-5f);
  for (int c = lane; c < cols; c += 32) out[base + c] = (in[base + c] - mean) * scale;
}
__global__ void warp_registers(const float* in, float* out) {
  int t = blockIdx.x * blockDim.x + threadIdx.x, base = t / 32 * kCols + t % 32;
  float v[kCols / 32], mean = 0, var = 0;
  for (int c = 0; c < kCols / 32; ++c) mean += v[c] = in[base + c * 32];
  mean = all_sum(mean) / kCols;
  for (float x : v) var += (x - mean) * (x - mean);
  float scale = rsqrtf(all_sum(var) / kCols + 1e-5f);
  for (int c = 0; c < kCols / 32; ++c) out[base + c * 32] = (v[c] - mean) * scale;
}
__device__ float block_sum(float v, float* s) {
  s[threadIdx.x] = v;
  __syncthreads();
  for (int d = blockDim.x / 2; d > 0; d /= 2) {
    if (threadIdx.x < d) s[threadIdx.x] += s[threadIdx.x + d];
    __syncthreads();
  }
  v = s[0];
  __syncthreads();
  return v;
}
__global__ void block_row(const float* in, float* out, int cols) {
  __shared__ float s[1024];
  int base = blockIdx.x * cols;
  float mean = 0, var = 0;
  for (int c = threadIdx.x; c < cols; c += blockDim.x) mean += in[base + c];
  mean = block_sum(mean, s) / cols;
  for (int c = threadIdx.x; c < cols; c += blockDim.x)
    var += (in[base + c] - mean) * (in[base + c] - mean);
  float scale = rsqrtf(block_sum(var, s) / cols + 1e-5f);
  for (int c = threadIdx.x; c < cols; c += blockDim.x)
    out[base + c] = (in[base + c] - mean) * scale;
}

int main() {
  const int rows = 32768;
  float *in = floats(rows * kCols), *out = zeros<float>(rows * kCols);
  timed("thread per row", [&] { thread_row<<<rows / 128, 128>>>(in, out, kCols); });
  timed("warp per row", [&] { warp_row<<<rows / 8, 256>>>(in, out, kCols); });
  timed("row in registers", [&] { warp_registers<<<rows / 4, 128>>>(in, out); });
  timed("block of 128", [&] { block_row<<<rows, 128>>>(in, out, kCols); });
  timed("block of 1024", [&] { block_row<<<rows, 1024>>>(in, out, kCols); });
}
