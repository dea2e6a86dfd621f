// A network's layers that memory limits: softmax, an activation in half, and a matrix times a
// vector.
#include <cuda_fp16.h>

#include "timed.cuh"

__global__ void softmax_three_passes(const float* in, float* out, int cols) {
  int t = blockIdx.x * blockDim.x + threadIdx.x, base = t / 32 * cols, lane = t % 32;
  float top = -INFINITY, sum = 0;
  for (int c = lane; c < cols; c += 32) top = fmaxf(top, in[base + c]);
  for (int d = 16; d > 0; d /= 2) top = fmaxf(top, __shfl_xor_sync(~0u, top, d));
  for (int c = lane; c < cols; c += 32) sum += expf(in[base + c] - top);
  for (int d = 16; d > 0; d /= 2) sum += __shfl_xor_sync(~0u, sum, d);
  for (int c = lane; c < cols; c += 32) out[base + c] = expf(in[base + c] - top) / sum;
}
__global__ void softmax_online(const float* in, float* out, int cols) {
  int base = (blockIdx.x * blockDim.x + threadIdx.x) * cols;
  float top = -INFINITY, sum = 0;
  for (int c = 0; c < cols; ++c) {
    float next = fmaxf(top, in[base + c]);
    sum = sum * __expf(top - next) + __expf(in[base + c] - next);
    top = next;
  }
  for (int c = 0; c < cols; ++c) out[base + c] = __expf(in[base + c] - top) / sum;
}
__global__ void gelu(const half* in, half* out) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  float x = in[i];
  out[i] = 0.5f * x * (1.0f + tanhf(0.79788f * (x + 0.044715f * x * x * x)));
}
__global__ void polynomial(const half2* in, half2* out, int degree) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  half2 x = in[i], y = x;
  for (int d = 0; d < degree; ++d) y = __hfma2(y, x, __float2half2_rn(0.125f));
  out[i] = y;
}
__global__ void transposed_gemv(const float* matrix, const float* x, float* y, int rows, int cols) {
  int col = blockIdx.x * blockDim.x + threadIdx.x;
  float sum = 0;
  for (int r = 0; r < rows; ++r) sum += matrix[r * cols + col] * x[r];
  y[col] = sum;
}
__global__ void embed(const unsigned* tokens, const float4* table, float4* out, int vocabulary) {
  out[blockIdx.x * blockDim.x + threadIdx.x] =
      table[tokens[blockIdx.x] % vocabulary * blockDim.x + threadIdx.x];
}

int main() {
  const int n = 1 << 24, side = 4096;
  float *in = floats(n), *out = zeros<float>(n);
  half* halves = array<half>(
      n, [](int i) { return __half_raw{static_cast<unsigned short>(0x3000 + mix(i) % 0xc00)}; });
  half* results = zeros<half>(n);
  unsigned* tokens = array<unsigned>(n / 512, mix);
  timed("softmax by warp", [&] { softmax_three_passes<<<n / 512 / 4, 128>>>(in, out, 512); });
  timed("softmax of 16 by thread", [&] { softmax_online<<<n / 16 / 256, 256>>>(in, out, 16); });
  timed("gelu in half", [&] { gelu<<<n / 256, 256>>>(halves, results); });
  timed("polynomial in half2",
        [&] { polynomial<<<n / 512, 256>>>((half2*)halves, (half2*)results, 256); });
  timed("transposed gemv", [&] { transposed_gemv<<<side / 128, 128>>>(in, in, out, side, side); });
  timed("embedding", [&] { embed<<<n / 512, 128>>>(tokens, (float4*)in, (float4*)out, n / 512); });
}
