// A dot product, finished by atomics at different levels.
#include "timed.cuh"

__device__ float warp_sum(float v) {
  for (int d = 16; d > 0; d /= 2) v += __shfl_down_sync(~0u, v, d);
  return v;
}
__global__ void per_thread(const float* x, const float* y, float* out) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  atomicAdd(out, x[i] * y[i]);
}
__global__ void per_warp(const float* x, const float* y, float* out, int n) {
  float v = 0;
  for (int i = blockIdx.x * blockDim.x + threadIdx.x; i < n; i += gridDim.x * blockDim.x)
    v += x[i] * y[i];
  v = warp_sum(v);
  if (threadIdx.x % 32 == 0) atomicAdd(out, v);
}
template <bool kModulo>
__global__ void per_block(const float* x, const float* y, float* out) {
  __shared__ float s[1024];
  int t = threadIdx.x, i = blockIdx.x * blockDim.x + t;
  s[t] = x[i] * y[i];
  __syncthreads();
  for (int d = 1; d < blockDim.x; d *= 2) {
    int half = blockDim.x / (2 * d);
    if (kModulo ? t % (2 * d) == 0 : t < half) s[t] += s[t + (kModulo ? d : half)];
    __syncthreads();
  }
  if (t == 0) atomicAdd(out, s[0]);
}

int main() {
  const int n = 1 << 24;
  float *x = floats(n), *y = floats(n), *out = zeros<float>(1);
  timed("atomic per thread", [&] { per_thread<<<n / 256, 256>>>(x, y, out); });
  timed("atomic per warp", [&] { per_warp<<<n / 256, 256>>>(x, y, out, n); });
  timed("modulo tree 256", [&] { per_block<true><<<n / 256, 256>>>(x, y, out); });
  timed("tree 128", [&] { per_block<false><<<n / 128, 128>>>(x, y, out); });
  timed("tree 1024", [&] { per_block<false><<<n / 1024, 1024>>>(x, y, out); });
  timed("loop with 66 blocks", [&] { per_warp<<<66, 256>>>(x, y, out, n); });
  timed("loop with 1056 blocks", [&] { per_warp<<<1056, 256>>>(x, y, out, n); });
}
