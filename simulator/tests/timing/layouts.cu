// Changes of layout and width: odd transposes, planar pixels and quantisation to bytes.
#include "timed.cuh"

template <typename T>
__global__ void direct(const T* in, T* out, int w, int h) {
  int x = blockIdx.x * 32 + threadIdx.x, y = blockIdx.y * 8 + threadIdx.y;
  if (x < w && y < h) out[x * h + y] = in[y * w + x];
}
template <typename T, int kPad>
__global__ void tiled(const T* in, T* out, int w, int h) {
  __shared__ T tile[32][32 + kPad];
  int left = blockIdx.x * 32, top = blockIdx.y * 32, t = threadIdx.x;
  for (int r = threadIdx.y; r < 32; r += 8)
    if (left + t < w && top + r < h) tile[r][t] = in[(top + r) * w + left + t];
  __syncthreads();
  for (int r = threadIdx.y; r < 32; r += 8)
    if (left + r < w && top + t < h) out[(left + r) * h + top + t] = tile[t][r];
}
__global__ void to_planes(const unsigned char* in, float* out, int pixels) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i < 3 * pixels) out[i % 3 * pixels + i / 3] = in[i] / 255.0f;
}
__global__ void quantise(const float* in, signed char* out, float scale) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  out[i] = fminf(fmaxf(roundf(in[i] / scale), -127), 127);
}
__global__ void quantise_groups(const float4* in, char4* out, float* scales) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  float4 v = in[i];
  float top = fmaxf(fmaxf(fabsf(v.x), fabsf(v.y)), fmaxf(fabsf(v.z), fabsf(v.w)));
  for (int d = 16; d; d /= 2) top = fmaxf(top, __shfl_xor_sync(~0u, top, d));
  float k = 127 / fmaxf(top, 1e-8f);
  out[i] = make_char4(__float2int_rn(v.x * k), __float2int_rn(v.y * k), __float2int_rn(v.z * k),
                      __float2int_rn(v.w * k));
  if (i % 32 == 0) scales[i / 32] = top / 127;
}

int main() {
  const int n = 1 << 24, w = 3001, h = 2503, pixels = 3840 * 1080;
  float *in = floats(n), *out = zeros<float>(n);
  double *wide = array<double>(w * h, unit), *wide_out = zeros<double>(w * h);
  unsigned char *bytes = array<unsigned char>(n, mix), *bytes_out = zeros<unsigned char>(n);
  dim3 block(32, 8), strips(blocks(w, 32), blocks(h, 8)), tiles(blocks(w, 32), blocks(h, 32));
  timed("odd floats direct", [&] { direct<<<strips, block>>>(in, out, w, h); });
  timed("odd floats padded", [&] { tiled<float, 1><<<tiles, block>>>(in, out, w, h); });
  timed("odd doubles unpadded", [&] { tiled<double, 0><<<tiles, block>>>(wide, wide_out, w, h); });
  timed("odd bytes direct", [&] { direct<<<strips, block>>>(bytes, bytes_out, w, h); });
  timed("odd bytes padded",
        [&] { tiled<unsigned char, 4><<<tiles, block>>>(bytes, bytes_out, w, h); });
  timed("pixels to planes",
        [&] { to_planes<<<blocks(3 * pixels, 256), 256>>>(bytes, out, pixels); });
  timed("quantise singly", [&] { quantise<<<n / 256, 256>>>(in, (signed char*)bytes_out, 0.01f); });
  timed("quantise groups",
        [&] { quantise_groups<<<n / 1024, 256>>>((float4*)in, (char4*)bytes_out, out); });
}
