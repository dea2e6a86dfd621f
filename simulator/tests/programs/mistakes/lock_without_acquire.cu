// expect: race
// A lock is released with a fence, but taken without one.
#include <cstdio>
__device__ int busy, total;
__global__ void add() {
  while (atomicCAS(&busy, 0, 1)) {
  }
#ifdef FIXED
  __threadfence();
#endif
  total += blockIdx.x;  // <- here
  __threadfence();
  atomicExch(&busy, 0);
}
int main() {
  int seen = 0;
  add<<<4, 1>>>();
  cudaMemcpyFromSymbol(&seen, total, sizeof seen);
  puts(seen == 6 ? "ok" : "wrong");
  return seen != 6;
}
