// A 2048-cubed matrix product, as learners write it.
#include "timed.cuh"

template <bool kRowFollowsX>
__global__ void naive(const float* a, const float* b, float* c, int n) {
  int x = blockIdx.x * blockDim.x + threadIdx.x, y = blockIdx.y * blockDim.y + threadIdx.y;
  int row = kRowFollowsX ? x : y, col = kRowFollowsX ? y : x;
  float sum = 0;
  for (int k = 0; k < n; ++k) sum += a[row * n + k] * b[k * n + col];
  c[row * n + col] = sum;
}

// Each thread computes R x R outputs of a block's (T R) x (T R).
template <int T, int R>
__global__ void tiled(const float* a, const float* b, float* c, int n) {
  __shared__ float sa[T * R][T], sb[T][T * R];
  int tx = threadIdx.x, ty = threadIdx.y, row = blockIdx.y * T * R + ty,
      col = blockIdx.x * T * R + tx;
  float sum[R][R] = {};
  for (int t = 0; t < n; t += T) {
    for (int r = 0; r < R; ++r) {
      sa[ty + r * T][tx] = a[(row + r * T) * n + t + tx];
      sb[ty][tx + r * T] = b[(t + ty) * n + col + r * T];
    }
    __syncthreads();
    for (int k = 0; k < T; ++k)
      for (int i = 0; i < R; ++i)
        for (int j = 0; j < R; ++j) sum[i][j] += sa[ty + i * T][k] * sb[k][tx + j * T];
    __syncthreads();
  }
  for (int i = 0; i < R; ++i)
    for (int j = 0; j < R; ++j) c[(row + i * T) * n + col + j * T] = sum[i][j];
}

int main() {
  const int n = 2048;
  float *a = floats(n * n), *b = floats(n * n), *c = zeros<float>(n * n);
  auto grid = [&](int side) { return dim3(n / side, n / side); };
  timed("naive by rows", [&] { naive<true><<<grid(32), dim3(32, 32)>>>(a, b, c, n); });
  timed("naive 16", [&] { naive<false><<<grid(16), dim3(16, 16)>>>(a, b, c, n); });
  timed("tile 8", [&] { tiled<8, 1><<<grid(8), dim3(8, 8)>>>(a, b, c, n); });
  timed("tile 16", [&] { tiled<16, 1><<<grid(16), dim3(16, 16)>>>(a, b, c, n); });
  timed("tile 32", [&] { tiled<32, 1><<<grid(32), dim3(32, 32)>>>(a, b, c, n); });
  timed("2x2 a thread", [&] { tiled<16, 2><<<grid(32), dim3(16, 16)>>>(a, b, c, n); });
  timed("4x4 a thread", [&] { tiled<16, 4><<<grid(64), dim3(16, 16)>>>(a, b, c, n); });
  timed("8x8 a thread", [&] { tiled<16, 8><<<grid(128), dim3(16, 16)>>>(a, b, c, n); });
}
