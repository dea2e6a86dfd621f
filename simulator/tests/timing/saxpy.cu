// y = a x + y, with different launch shapes, widths and strides.
#include "timed.cuh"

__global__ void plain(const float* x, float* y, int n) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i < n) y[i] += 0.5f * x[i];
}
__global__ void grid_stride(const float* x, float* y, int n) {
  for (int i = blockIdx.x * blockDim.x + threadIdx.x; i < n; i += gridDim.x * blockDim.x)
    y[i] += 0.5f * x[i];
}
__global__ void wide(const float4* x, float4* y, int n) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i >= n) return;
  float4 a = x[i], b = y[i];
  y[i] = make_float4(b.x + 0.5f * a.x, b.y + 0.5f * a.y, b.z + 0.5f * a.z, b.w + 0.5f * a.w);
}
__global__ void chunked(const float* x, float* y, int each) {
  int first = (blockIdx.x * blockDim.x + threadIdx.x) * each;
  for (int i = first; i < first + each; ++i) y[i] += 0.5f * x[i];
}

int main() {
  const int n = 1 << 25;
  float *x = floats(n), *y = floats(n);
  timed("block 32", [&] { plain<<<n / 32, 32>>>(x, y, n); });
  timed("block 256", [&] { plain<<<n / 256, 256>>>(x, y, n); });
  timed("block 1024", [&] { plain<<<n / 1024, 1024>>>(x, y, n); });
  timed("grid 32", [&] { grid_stride<<<32, 256>>>(x, y, n); });
  timed("grid 264", [&] { grid_stride<<<264, 256>>>(x, y, n); });
  timed("float4", [&] { wide<<<n / 1024, 256>>>((float4*)x, (float4*)y, n / 4); });
  timed("chunks of 4", [&] { chunked<<<n / 4 / 256, 256>>>(x, y, 4); });
  timed("chunks of 64", [&] { chunked<<<n / 64 / 256, 256>>>(x, y, 64); });
}
