// expect: race
// One buffer is given for two __restrict__ parameters, so a read-only load sees written memory.
#include <cstdio>
#include <cstdlib>
#define CHECK(call)                                   \
  do {                                                \
    cudaError_t e = (call);                           \
    if (e != cudaSuccess) {                           \
      fprintf(stderr, "%s\n", cudaGetErrorString(e)); \
      puts("wrong");                                  \
      exit(1);                                        \
    }                                                 \
  } while (0)
constexpr int N = 64;
#ifdef FIXED
#define ONLY
#else
#define ONLY __restrict__
#endif
__global__ void bump(const int* ONLY in, int* ONLY out, int* ONLY after) {
  int i = threadIdx.x;
  out[i] = in[i] + 5;  // <- here
  after[i] = in[i];    // <- here
}
int main() {
  int h[N], *data, *after;
  for (int i = 0; i < N; i++) h[i] = i;
  CHECK(cudaMalloc(&data, sizeof h));
  CHECK(cudaMalloc(&after, sizeof h));
  CHECK(cudaMemcpy(data, h, sizeof h, cudaMemcpyHostToDevice));
  bump<<<1, N>>>(data, data, after);  // <- here
  CHECK(cudaGetLastError());
  CHECK(cudaDeviceSynchronize());
  CHECK(cudaMemcpy(h, after, sizeof h, cudaMemcpyDeviceToHost));
  CHECK(cudaFree(data));
  CHECK(cudaFree(after));
  bool good = true;
  for (int i = 0; i < N; i++) good &= h[i] == i + 5;
  puts(good ? "ok" : "wrong");
  return good ? 0 : 1;
}
