// Many small problems at once: FFTs, 4x4 products, rotary embeddings and attention scores.
#include "timed.cuh"

__device__ void butterfly(float2& a, float2& b, int k, int span) {
  float s, c;
  sincospif(-float(k) / span, &s, &c);
  float2 t = {b.x * c - b.y * s, b.x * s + b.y * c};
  b = {a.x - t.x, a.y - t.y};
  a = {a.x + t.x, a.y + t.y};
}
__global__ void fft_pass(const float2* in, float2* out, int span) {
  int t = blockIdx.x * blockDim.x + threadIdx.x, k = t & (span - 1), i = 2 * t - k;
  float2 a = in[i], b = in[i + span];
  butterfly(a, b, k, span);
  out[i] = a, out[i + span] = b;
}
__global__ void fft_512(const float2* in, float2* out) {
  __shared__ float2 s[512];
  int t = threadIdx.x, first = blockIdx.x * 512;
  for (int i = t; i < 512; i += 256) s[__brev(i) >> 23] = in[first + i];
  for (int span = 1; span < 512; span *= 2) {
    __syncthreads();
    int k = t & (span - 1), i = 2 * t - k;
    butterfly(s[i], s[i + span], k, span);
  }
  __syncthreads();
  for (int i = t; i < 512; i += 256) out[first + i] = s[i];
}
__global__ void product_by_matrix(const float* a, const float* b, float* c) {
  int m = (blockIdx.x * blockDim.x + threadIdx.x) * 16;
  for (int e = 0; e < 16; ++e) {
    float sum = 0;
    for (int k = 0; k < 4; ++k) sum += a[m + e / 4 * 4 + k] * b[m + k * 4 + e % 4];
    c[m + e] = sum;
  }
}
__global__ void product_by_element(const float* a, const float* b, float* c) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  float sum = 0;
  for (int k = 0; k < 4; ++k) sum += a[i / 4 * 4 + k] * b[i / 16 * 16 + k * 4 + i % 4];
  c[i] = sum;
}
__global__ void rotary(const float2* in, float2* out, int pairs, int heads) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  float angle = i / (pairs * heads) * powf(10000.0f, -float(i % pairs) / pairs);
  float s = sinf(angle), c = cosf(angle);
  float2 v = in[i];
  out[i] = {v.x * c - v.y * s, v.x * s + v.y * c};
}
__global__ void scores(const float* q, const float* k, float* out, int length) {
  int x = blockIdx.x * 16 + threadIdx.x, y = blockIdx.y * 16 + threadIdx.y,
      head = blockIdx.z * length;
  float sum = 0;
  if (x <= y)
    for (int d = 0; d < 64; ++d) sum += q[(head + y) * 64 + d] * k[(head + x) * 64 + d];
  out[(head + y) * length + x] = x <= y ? sum / 8 : -1e30f;
}
__global__ void scores_tiled(const float* q, const float* k, float* out, int length) {
  __shared__ float qs[16][65], ks[16][65];
  int tx = threadIdx.x, ty = threadIdx.y, head = blockIdx.z * length;
  int x = blockIdx.x * 16 + tx, y = blockIdx.y * 16 + ty;
  float sum = 0;
  if (blockIdx.x <= blockIdx.y) {
    for (int d = tx; d < 64; d += 16) {
      qs[ty][d] = q[(head + y) * 64 + d];
      ks[ty][d] = k[(head + blockIdx.x * 16 + ty) * 64 + d];
    }
    __syncthreads();
    for (int d = 0; d < 64; ++d) sum += qs[ty][d] * ks[tx][d];
  }
  out[(head + y) * length + x] = x <= y ? sum / 8 : -1e30f;
}

int main() {
  const int n = 1 << 23;
  float *a = floats(n), *b = floats(n), *c = zeros<float>(n);
  float2 *in = (float2*)a, *out = (float2*)c;
  dim3 grid(32, 32, 12), block(16, 16);
  timed("fft pass of span 4", [&] { fft_pass<<<n / 1024, 256>>>(in, out, 4); });
  timed("fft 512 in shared", [&] { fft_512<<<n / 1024, 256>>>(in, out); });
  timed("4x4 by matrix", [&] { product_by_matrix<<<n / 16 / 128, 128>>>(a, b, c); });
  timed("4x4 by element", [&] { product_by_element<<<n / 256, 256>>>(a, b, c); });
  timed("rotary 32 heads", [&] { rotary<<<n / 512, 256>>>(in, out, 64, 32); });
  timed("causal scores plain", [&] { scores<<<grid, block>>>(a, b, c, 512); });
  timed("causal scores tiled", [&] { scores_tiled<<<grid, block>>>(a, b, c, 512); });
}
