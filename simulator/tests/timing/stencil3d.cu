// A seven-point stencil on a cube.
#include "timed.cuh"

template <bool kZFollowsX>
__global__ void point(const float* in, float* out, int n) {
  int a = blockIdx.x * blockDim.x + threadIdx.x, y = blockIdx.y * blockDim.y + threadIdx.y;
  int b = blockIdx.z * blockDim.z + threadIdx.z, x = kZFollowsX ? b : a, z = kZFollowsX ? a : b;
  if (min(min(x, y), z) < 1 || max(max(x, y), z) > n - 2) return;
  int i = (z * n + y) * n + x;
  out[i] = in[i] +
           0.1f * (in[i - 1] + in[i + 1] + in[i - n] + in[i + n] + in[i - n * n] + in[i + n * n]);
}
__global__ void shared_cube(const float* in, float* out, int n) {
  __shared__ float s[8][8][8];
  int tx = threadIdx.x, ty = threadIdx.y, tz = threadIdx.z;
  int x = blockIdx.x * 6 + tx, y = blockIdx.y * 6 + ty, z = blockIdx.z * 6 + tz,
      i = (z * n + y) * n + x;
  int farthest = max(max(x, y), z);
  s[tz][ty][tx] = farthest < n ? in[i] : 0;
  __syncthreads();
  if (min(min(tx, ty), tz) < 1 || max(max(tx, ty), tz) > 6 || farthest > n - 2) return;
  out[i] = s[tz][ty][tx] + 0.1f * (s[tz][ty][tx - 1] + s[tz][ty][tx + 1] + s[tz][ty - 1][tx] +
                                   s[tz][ty + 1][tx] + s[tz - 1][ty][tx] + s[tz + 1][ty][tx]);
}
__global__ void march(const float* __restrict__ in, float* __restrict__ out, int n) {
  int x = blockIdx.x * blockDim.x + threadIdx.x, y = blockIdx.y * blockDim.y + threadIdx.y;
  if (min(x, y) < 1 || max(x, y) > n - 2) return;
  int i = (n + y) * n + x;
  float below = in[i - n * n], here = in[i];
  for (int z = 1; z < n - 1; ++z, i += n * n) {
    float above = in[i + n * n];
    out[i] = here + 0.1f * (in[i - 1] + in[i + 1] + in[i - n] + in[i + n] + below + above);
    below = here;
    here = above;
  }
}

int main() {
  const int n = 320, cubes = blocks(n - 2, 6);
  float *in = floats(n * n * n), *out = zeros<float>(n * n * n);
  timed("z follows x",
        [&] { point<true><<<dim3(n / 32, n / 4, n / 2), dim3(32, 4, 2)>>>(in, out, n); });
  timed("4x4x4", [&] { point<false><<<dim3(n / 4, n / 4, n / 4), dim3(4, 4, 4)>>>(in, out, n); });
  timed("32x4x2",
        [&] { point<false><<<dim3(n / 32, n / 4, n / 2), dim3(32, 4, 2)>>>(in, out, n); });
  timed("shared cube",
        [&] { shared_cube<<<dim3(cubes, cubes, cubes), dim3(8, 8, 8)>>>(in, out, n); });
  timed("march along z", [&] { march<<<dim3(n / 32, n / 4), dim3(32, 4)>>>(in, out, n); });
}
