// Counting and summing into bins, in global memory, shared memory or a cluster's.
#include <cooperative_groups.h>

#include "timed.cuh"

constexpr int kBins = 4096;

__global__ void count_global(const unsigned* keys, unsigned* counts, unsigned mask) {
  atomicAdd(&counts[keys[blockIdx.x * blockDim.x + threadIdx.x] & mask], 1);
}
template <typename T>
__global__ void sum_shared(const unsigned* keys, T* sums, int n, int bins) {
  __shared__ T local[kBins];
  for (int b = threadIdx.x; b < bins; b += blockDim.x) local[b] = 0;
  __syncthreads();
  for (int i = blockIdx.x * blockDim.x + threadIdx.x; i < n; i += gridDim.x * blockDim.x)
    atomicAdd(&local[keys[i] & (bins - 1)], T(keys[i] >> 28));
  __syncthreads();
  for (int b = threadIdx.x; b < bins; b += blockDim.x) atomicAdd(&sums[b], local[b]);
}
// Each of a cluster's four blocks holds a quarter of the bins.
__global__ void __cluster_dims__(4, 1, 1)
    count_cluster(const unsigned* keys, unsigned* counts, int n) {
  __shared__ unsigned local[kBins];
  auto cluster = cooperative_groups::this_cluster();
  for (int b = threadIdx.x; b < kBins; b += blockDim.x) local[b] = 0;
  cluster.sync();
  for (int i = blockIdx.x * blockDim.x + threadIdx.x; i < n; i += gridDim.x * blockDim.x)
    atomicAdd(cluster.map_shared_rank(local, keys[i] / kBins % 4) + keys[i] % kBins, 1);
  cluster.sync();
  for (int b = threadIdx.x; b < kBins; b += blockDim.x)
    atomicAdd(&counts[cluster.block_rank() * kBins + b], local[b]);
}

int main() {
  const int n = 1 << 23;
  unsigned *keys = array<unsigned>(n, mix), *counts = zeros<unsigned>(1 << 20);
  float* sums = zeros<float>(kBins);
  timed("64 global bins", [&] { count_global<<<n / 256, 256>>>(keys, counts, 63); });
  timed("a million global bins",
        [&] { count_global<<<n / 256, 256>>>(keys, counts, (1 << 20) - 1); });
  timed("8 shared bins", [&] { sum_shared<<<512, 256>>>(keys, counts, n, 8); });
  timed("4096 shared bins", [&] { sum_shared<<<512, 256>>>(keys, counts, n, kBins); });
  timed("256 float bins", [&] { sum_shared<<<512, 256>>>(keys, sums, n, 256); });
  timed("bins across a cluster", [&] { count_cluster<<<256, 512>>>(keys, counts, n); });
}
