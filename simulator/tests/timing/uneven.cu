// Random numbers from integer hashes, work of uneven length, and very small launches.
#include "timed.cuh"

__device__ unsigned xorshift(unsigned& state) {
  state ^= state << 13;
  state ^= state >> 17;
  return state ^= state << 5;
}
__device__ unsigned long long splitmix(unsigned long long& state) {
  unsigned long long z = state += 0x9e3779b97f4a7c15;
  z = (z ^ z >> 30) * 0xbf58476d1ce4e5b9;
  z = (z ^ z >> 27) * 0x94d049bb133111eb;
  return z ^ z >> 31;
}
__global__ void pi_float(int* hits, int samples) {
  unsigned i = blockIdx.x * blockDim.x + threadIdx.x, state = i * 2654435761u + 1;
  int inside = 0;
  for (int s = 0; s < samples; ++s) {
    float x = xorshift(state) * 0x1p-32f, y = xorshift(state) * 0x1p-32f;
    inside += x * x + y * y <= 1.0f;
  }
  hits[i] = inside;
}
__global__ void pi_double(int* hits, int samples) {
  int i = blockIdx.x * blockDim.x + threadIdx.x, inside = 0;
  unsigned long long state = i;
  for (int s = 0; s < samples; ++s) {
    double x = splitmix(state) * 0x1p-64, y = splitmix(state) * 0x1p-64;
    inside += x * x + y * y <= 1.0;
  }
  hits[i] = inside;
}
__global__ void collatz(int* steps) {
  int i = blockIdx.x * blockDim.x + threadIdx.x, count = 0;
  for (unsigned long long x = i + 1; x != 1; ++count) x = x % 2 ? 3 * x + 1 : x / 2;
  steps[i] = count;
}
__global__ void earlier_neighbours(const float* x, const float* y, int* counts) {
  int i = blockIdx.x * blockDim.x + threadIdx.x, near = 0;
  for (int j = 0; j < i; ++j)
    near += sqrtf((x[i] - x[j]) * (x[i] - x[j]) + (y[i] - y[j]) * (y[i] - y[j])) < 0.1f;
  counts[i] = near;
}
// Threads take one of four paths, in runs of `run` threads.
__global__ void four_paths(float* out, int run, int turns) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  float v = i * 1e-6f;
  switch (i / run % 4) {
    case 0:
      for (int t = 0; t < turns; ++t) v = v * 0.99f + 0.5f;
      break;
    case 1:
      for (int t = 0; t < turns; ++t) v = rsqrtf(v + 1.0f);
      break;
    case 2:
      for (int t = 0; t < turns; ++t) v = fmaxf(0.1f, v * v - 0.3f) * 0.5f;
      break;
    default:
      for (int t = 0; t < turns; ++t) v = __cosf(v);
  }
  out[i] = v;
}
__global__ void add(const float* x, const float* y, float* out, int n) {
  for (int i = blockIdx.x * blockDim.x + threadIdx.x; i < n; i += gridDim.x * blockDim.x)
    out[i] = x[i] + y[i];
}

int main() {
  const int n = 1 << 20;
  int* counts = zeros<int>(n);
  float *x = floats(n), *y = array<float>(n, [](int i) { return unit(i + n); }),
        *out = zeros<float>(n);
  timed("pi in float", [&] { pi_float<<<n / 256, 256>>>(counts, 256); });
  timed("pi in double", [&] { pi_double<<<n / 256, 256>>>(counts, 128); });
  timed("collatz", [&] { collatz<<<n / 256, 256>>>(counts); });
  timed("triangle of pairs", [&] { earlier_neighbours<<<64, 128>>>(x, y, counts); });
  timed("paths by lane", [&] { four_paths<<<n / 256, 256>>>(out, 1, 200); });
  timed("paths by warp", [&] { four_paths<<<n / 256, 256>>>(out, 32, 200); });
  timed("add 1000", [&] { add<<<4, 256>>>(x, y, out, 1000); });
  timed("add a million", [&] { add<<<n / 256, 256>>>(x, y, out, n); });
  timed("add with one thread", [&] { add<<<1, 1>>>(x, y, out, 4096); });
}
