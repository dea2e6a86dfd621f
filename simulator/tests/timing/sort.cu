// Passes of sorting algorithms, and a filter.
#include "timed.cuh"

__global__ void bitonic_pass(const unsigned* in, unsigned* out, int size, int distance) {
  int i = blockIdx.x * blockDim.x + threadIdx.x, partner = i ^ distance;
  if (partner < i) return;
  unsigned a = in[i], b = in[partner];
  bool swap = (a > b) == ((i & size) == 0);
  out[i] = swap ? b : a;
  out[partner] = swap ? a : b;
}
__global__ void bitonic_block(const unsigned* in, unsigned* out) {
  __shared__ unsigned keys[512];
  int t = threadIdx.x, i = blockIdx.x * blockDim.x + t;
  keys[t] = in[i];
  __syncthreads();
  for (int size = 2; size <= blockDim.x; size *= 2) {
    for (int distance = size / 2; distance > 0; distance /= 2) {
      int partner = t ^ distance;
      if (partner > t && (keys[t] > keys[partner]) == ((t & size) == 0)) {
        unsigned mine = keys[t];
        keys[t] = keys[partner];
        keys[partner] = mine;
      }
      __syncthreads();
    }
  }
  out[i] = keys[t];
}
__global__ void bitonic_warp(const unsigned* in, unsigned* out) {
  int i = blockIdx.x * blockDim.x + threadIdx.x, lane = i % 32;
  unsigned key = in[i];
  for (int size = 2; size <= 32; size *= 2) {
    for (int distance = size / 2; distance > 0; distance /= 2) {
      unsigned other = __shfl_xor_sync(~0u, key, distance);
      key = ((lane & size) == 0) == ((lane & distance) == 0) ? min(key, other) : max(key, other);
    }
  }
  out[i] = key;
}
// One pass of a radix sort within a block of 256: keys whose bit is 0 come first.
__global__ void radix_split(const unsigned* in, unsigned* out, int bit) {
  __shared__ int warp_ones[8];
  int t = threadIdx.x, first = blockIdx.x * blockDim.x;
  unsigned key = in[first + t], one = key >> bit & 1, ones = __ballot_sync(~0u, one);
  if (t % 32 == 0) warp_ones[t / 32] = __popc(ones);
  __syncthreads();
  int before = __popc(ones & ((1u << t % 32) - 1)), total = 0;
  for (int w = 0; w < 8; ++w) {
    if (w < t / 32) before += warp_ones[w];
    total += warp_ones[w];
  }
  out[first + (one ? 256 - total + before : t - before)] = key;
}
__global__ void rank_sort(const unsigned* in, unsigned* out, int n) {
  int i = blockIdx.x * blockDim.x + threadIdx.x, rank = 0;
  unsigned key = in[i];
  for (int j = 0; j < n; ++j) rank += in[j] < key || (in[j] == key && j < i);
  out[rank] = key;
}
__global__ void keep_small(const unsigned* in, unsigned* out, unsigned* count, int n) {
  unsigned key = in[blockIdx.x * blockDim.x + threadIdx.x];
  if (key < 1u << 28) out[atomicAdd(count, 1) & (n - 1)] = key;
}

int main() {
  const int n = 1 << 24, few = 1 << 14;
  unsigned *in = array<unsigned>(n, mix), *out = zeros<unsigned>(n), *count = zeros<unsigned>(1);
  timed("bitonic neighbours", [&] { bitonic_pass<<<n / 256, 256>>>(in, out, 2, 1); });
  timed("bitonic far apart", [&] { bitonic_pass<<<n / 256, 256>>>(in, out, n, 1 << 16); });
  timed("bitonic in shared", [&] { bitonic_block<<<n / 4 / 512, 512>>>(in, out); });
  timed("bitonic by shuffles", [&] { bitonic_warp<<<n / 256, 256>>>(in, out); });
  timed("radix split", [&] { radix_split<<<n / 256, 256>>>(in, out, 5); });
  timed("rank sort", [&] { rank_sort<<<few / 128, 128>>>(in, out, few); });
  timed("filter", [&] { keep_small<<<n / 256, 256>>>(in, out, count, n); });
}
