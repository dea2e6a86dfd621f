// expect: race
// Every block adds to one total, in the belief that volatile makes that safe.
#include <cstdio>
__global__ void count(int* total) {
#ifdef FIXED
  atomicAdd(total, blockIdx.x + 1);
#else
  volatile int* shared_total = total;
  *shared_total = *shared_total + blockIdx.x + 1;  // <- here
#endif
}
int main() {
  int *total, seen = 0;
  cudaMalloc(&total, sizeof(int));
  cudaMemset(total, 0, sizeof(int));
  count<<<4, 1>>>(total);
  cudaMemcpy(&seen, total, sizeof seen, cudaMemcpyDeviceToHost);
  cudaFree(total);
  puts(seen == 10 ? "ok" : "wrong");
  return seen != 10;
}
