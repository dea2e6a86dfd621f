// Filters on an image: convolution, pooling and a change of colour.
#include "timed.cuh"

constexpr int kSide = 4096, kRadius = 3, kWidth = 2 * kRadius + 1, kTile = 16;
__constant__ float constant_weights[kWidth * kWidth];

__device__ float pixel(const float* in, int x, int y) {
  return x >= 0 && x < kSide && y >= 0 && y < kSide ? in[y * kSide + x] : 0.0f;
}
__global__ void convolve_global(const float* in, const float* weights, float* out, int radius) {
  int x = blockIdx.x * blockDim.x + threadIdx.x, y = blockIdx.y * blockDim.y + threadIdx.y;
  float sum = 0;
  for (int dy = -radius; dy <= radius; ++dy)
    for (int dx = -radius; dx <= radius; ++dx)
      sum += pixel(in, x + dx, y + dy) * weights[(dy + radius) * (2 * radius + 1) + dx + radius];
  out[y * kSide + x] = sum;
}
__global__ void convolve_constant(const float* in, float* out) {
  int x = blockIdx.x * blockDim.x + threadIdx.x, y = blockIdx.y * blockDim.y + threadIdx.y;
  float sum = 0;
  for (int j = 0; j < kWidth; ++j)
    for (int i = 0; i < kWidth; ++i)
      sum += pixel(in, x + i - kRadius, y + j - kRadius) * constant_weights[j * kWidth + i];
  out[y * kSide + x] = sum;
}
__global__ void convolve_tiled(const float* in, float* out) {
  constexpr int kHalo = kTile + 2 * kRadius;
  __shared__ float tile[kHalo][kHalo];
  int left = blockIdx.x * kTile, top = blockIdx.y * kTile;
  for (int j = threadIdx.y; j < kHalo; j += kTile)
    for (int i = threadIdx.x; i < kHalo; i += kTile)
      tile[j][i] = pixel(in, left + i - kRadius, top + j - kRadius);
  __syncthreads();
  float sum = 0;
  for (int j = 0; j < kWidth; ++j)
    for (int i = 0; i < kWidth; ++i)
      sum += tile[threadIdx.y + j][threadIdx.x + i] * constant_weights[j * kWidth + i];
  out[(top + threadIdx.y) * kSide + left + threadIdx.x] = sum;
}
__global__ void max_pool(const float* in, float* out, int window) {
  int x = blockIdx.x * blockDim.x + threadIdx.x, y = blockIdx.y * blockDim.y + threadIdx.y;
  float best = -INFINITY;
  for (int j = 0; j < window; ++j)
    for (int i = 0; i < window; ++i)
      best = fmaxf(best, in[(y * window + j) * kSide + x * window + i]);
  out[y * (kSide / window) + x] = best;
}
__global__ void grey(const unsigned char* rgb, unsigned char* out) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  out[i] = 0.299f * rgb[3 * i] + 0.587f * rgb[3 * i + 1] + 0.114f * rgb[3 * i + 2];
}

int main() {
  const int n = kSide * kSide;
  float *in = floats(n), *weights = floats(kWidth * kWidth), *out = zeros<float>(n);
  unsigned char *rgb = array<unsigned char>(3 * n, mix), *bytes = zeros<unsigned char>(n);
  check(cudaMemcpyToSymbol(constant_weights, weights, sizeof constant_weights, 0,
                           cudaMemcpyDeviceToDevice));
  const dim3 block(kTile, kTile);
  const auto grid = [](int window) { return dim3(kSide / kTile / window, kSide / kTile / window); };
  timed("3x3 from global", [&] { convolve_global<<<grid(1), block>>>(in, weights, out, 1); });
  timed("7x7 from global", [&] { convolve_global<<<grid(1), block>>>(in, weights, out, 3); });
  timed("7x7 with constants", [&] { convolve_constant<<<grid(1), block>>>(in, out); });
  timed("7x7 tiled", [&] { convolve_tiled<<<grid(1), block>>>(in, out); });
  timed("pool 2x2", [&] { max_pool<<<grid(2), block>>>(in, out, 2); });
  timed("pool 8x8", [&] { max_pool<<<grid(8), block>>>(in, out, 8); });
  timed("grey from bytes", [&] { grey<<<n / 256, 256>>>(rgb, bytes); });
}
