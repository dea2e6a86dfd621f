// `limits WHAT COUNT [BYTES]` prints so many lines or recurses so deep, with that limit set first.
// WHAT is `print`, `values` (one call with too many), `recurse`, or `grow` (after a large frame).
#include <cstdio>
#include <cstdlib>

__global__ void say() { printf("%u\n", blockIdx.x); }

__global__ void say_much(int i) {
#define FOUR i, i, i, i
  printf("%d%d%d%d%d%d%d%d%d%d%d%d%d%d%d%d%d%d%d%d%d%d%d%d%d%d%d%d%d%d%d%d %d\n", FOUR, FOUR, FOUR,
         FOUR, FOUR, FOUR, FOUR, FOUR, i);
}

// The assembler gives it a frame of about 168 bytes.
__device__ __noinline__ int descend(int depth) {
  volatile int pad[32];
  pad[depth % 32] = depth;
  return depth > 1 ? 3 * descend(depth - 1) + pad[depth % 32] : 0;
}

__device__ int sink;

__global__ void dive(int depth) { sink = descend(depth); }

__global__ void keep_a_large_array(int i) {
  volatile int own[1024];
  own[i] = i;
  sink = own[i];
}

int main(int argc, char** argv) {
  const char what = argv[1][0];
  const int count = atoi(argv[2]);
  if (argc > 3) {
    cudaDeviceSetLimit(what == 'p' ? cudaLimitPrintfFifoSize : cudaLimitStackSize, atoi(argv[3]));
  }
  if (what == 'p') say<<<count, 1>>>();
  if (what == 'v') say_much<<<1, 1>>>(count);
  if (what == 'g') keep_a_large_array<<<1, 1>>>(count);
  if (what == 'r' || what == 'g') dive<<<1, 1>>>(count);
  return cudaDeviceSynchronize();
}
