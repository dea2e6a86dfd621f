// Prefix sums, and sums down the columns of a matrix or over runs of equal keys.
#include "timed.cuh"

__global__ void hillis_steele(const float* in, float* out) {
  __shared__ float s[1024];
  int t = threadIdx.x, i = blockIdx.x * blockDim.x + t;
  s[t] = in[i];
  for (int d = 1; d < blockDim.x; d *= 2) {
    __syncthreads();
    float left = t >= d ? s[t - d] : 0;
    __syncthreads();
    s[t] += left;
  }
  out[i] = s[t];
}
__global__ void blelloch(const float* in, float* out) {
  __shared__ float s[1024];
  int t = threadIdx.x, i = blockIdx.x * 1024 + t;
  s[t] = in[i];
  s[t + 512] = in[i + 512];
  for (int d = 1; d < 1024; d *= 2) {
    __syncthreads();
    int k = 2 * d * (t + 1) - 1;
    if (k < 1024) s[k] += s[k - d];
  }
  if (t == 0) s[1023] = 0;
  for (int d = 512; d; d /= 2) {
    __syncthreads();
    int k = 2 * d * (t + 1) - 1;
    if (k < 1024) {
      float left = s[k - d];
      s[k - d] = s[k];
      s[k] += left;
    }
  }
  __syncthreads();
  out[i] = s[t];
  out[i + 512] = s[t + 512];
}
__global__ void rows_by_thread(const float* in, float* out, int width) {
  int first = (blockIdx.x * blockDim.x + threadIdx.x) * width;
  float sum = 0;
  for (int x = 0; x < width; ++x) out[first + x] = sum += in[first + x];
}
__global__ void rows_by_warp(const float* in, float* out, int width) {
  int lane = threadIdx.x % 32, first = (blockIdx.x * blockDim.x + threadIdx.x) / 32 * width;
  float carry = 0;
  for (int x = lane; x < width; x += 32) {
    float v = in[first + x];
    for (int d = 1; d < 32; d *= 2) {
      float left = __shfl_up_sync(~0u, v, d);
      if (lane >= d) v += left;
    }
    out[first + x] = v + carry;
    carry += __shfl_sync(~0u, v, 31);
  }
}
__global__ void column_sums(const float* in, float* out, int width, int rows) {
  int x = blockIdx.x * blockDim.x + threadIdx.x;
  float sum = 0;
  for (int y = 0; y < rows; ++y) sum += in[(blockIdx.y * rows + y) * width + x];
  atomicAdd(&out[x], sum);
}
__global__ void runs_by_atomics(const int* key, const float* in, float* out) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  atomicAdd(&out[key[i]], in[i]);
}
__global__ void runs_by_shuffles(const int* key, const float* in, float* out) {
  int i = blockIdx.x * blockDim.x + threadIdx.x, lane = i % 32, k = key[i];
  float v = in[i];
  for (int d = 1; d < 32; d *= 2) {
    float right = __shfl_down_sync(~0u, v, d);
    if (__shfl_down_sync(~0u, k, d) == k && lane + d < 32) v += right;
  }
  if (__shfl_up_sync(~0u, k, 1) != k || lane == 0) atomicAdd(&out[k], v);
}

int main() {
  const int n = 1 << 23, width = 2048, rows = n / width;
  float *in = floats(n), *out = zeros<float>(n);
  int* key = array<int>(n, [](int i) { return i / 45; });
  timed("hillis-steele", [&] { hillis_steele<<<n / 1024, 1024>>>(in, out); });
  timed("blelloch", [&] { blelloch<<<n / 1024, 512>>>(in, out); });
  timed("cumsum by thread", [&] { rows_by_thread<<<rows / 64, 64>>>(in, out, width); });
  timed("cumsum by warp", [&] { rows_by_warp<<<rows / 4, 128>>>(in, out, width); });
  timed("whole columns", [&] { column_sums<<<width / 256, 256>>>(in, out, width, rows); });
  timed("columns in slices",
        [&] { column_sums<<<dim3(width / 256, rows / 32), 256>>>(in, out, width, 32); });
  timed("runs by atomics", [&] { runs_by_atomics<<<n / 256, 256>>>(key, in, out); });
  timed("runs by shuffles", [&] { runs_by_shuffles<<<n / 256, 256>>>(key, in, out); });
}
