// expect: race
// The block with the last ticket reads the others' results with no fence after its atomic.
// The writers do fence. A GPU will usually still print ok.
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
constexpr int B = 24;
__device__ unsigned tickets;
__global__ void gather(int* parts, int* total) {
  parts[blockIdx.x] = 3 * blockIdx.x + 1;  // <- here
  __threadfence();
  if (atomicAdd(&tickets, 1) != gridDim.x - 1) return;
#ifdef FIXED
  __threadfence();
#endif
  int sum = 0;
  for (int b = 0; b < gridDim.x; b++) sum += parts[b];  // <- here
  *total = sum;
}
int main() {
  int h, *parts, *total;
  CHECK(cudaMalloc(&parts, B * sizeof(int)));
  CHECK(cudaMalloc(&total, sizeof(int)));
  CHECK(cudaMemset(parts, 0, B * sizeof(int)));
  gather<<<B, 1>>>(parts, total);
  CHECK(cudaGetLastError());
  CHECK(cudaDeviceSynchronize());
  CHECK(cudaMemcpy(&h, total, sizeof h, cudaMemcpyDeviceToHost));
  CHECK(cudaFree(parts));
  CHECK(cudaFree(total));
  bool good = h == 3 * B * (B - 1) / 2 + B;
  puts(good ? "ok" : "wrong");
  return good ? 0 : 1;
}
