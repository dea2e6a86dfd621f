// k-means, step 4: one pass, with the points in registers.
//
// Step 3 loads two floats for each multiply-add, and then reads all points again to add them up
// with an atomic for each coordinate. Here a block copies a tile of points once, scores them from
// registers, and adds them up while it still has them.
//
// What limits it now: issuing instructions, most of which are the multiply-adds.
#include <cuda_pipeline_primitives.h>

#include "stage4_projects/kmeans/kernels.cuh"

constexpr int kBlock = 128;
constexpr int kBlocksPerSm = 2;  // tells the compiler how many registers it may use
constexpr int kUnroll = 2;       // centres in one turn of the loop
constexpr int kNone = -1;        // ends a list

// A block's shared memory, for rows of up to 4 * kQuads floats and up to kClusters clusters. Rows
// are filled up with zeros, which change no distance.
template <int kQuads, int kClusters, int kPerThread>
struct Shared {
  static constexpr int kTile = kBlock * kPerThread;
  float4 points[kTile][kQuads + 1];       // the spare quad moves each row on by four banks
  float4 centres[kClusters + 1][kQuads];  // one spare, for a loop that loads ahead
  float4 sums[kClusters][kQuads];
  float half_norms[kClusters + 1];  // |centre|^2 / 2
  int counts[kClusters];
  int head[kClusters], next[kTile];  // for each cluster, a list of its points in the tile
};

// Copies `count` rows of d floats, with neighbouring threads on neighbouring addresses. A full
// tile of full rows, the usual case, needs no guards and goes in quads.
template <int kQuads, int kRows, int kPitch>
__device__ void copy_rows(float4 (&to)[kRows][kPitch], const float* from, int count, int d) {
  constexpr int kFloats = 4 * kQuads;
  if (kRows % kBlock == 0 && count == kRows && d == kFloats) {
    float4* target = &to[threadIdx.x / kQuads][threadIdx.x % kQuads];
    const float4* source = reinterpret_cast<const float4*>(from) + threadIdx.x;
#pragma unroll
    for (int down = 0; down < kRows; down += kBlock / kQuads) {
      __pipeline_memcpy_async(target + down * kPitch, source + down * kQuads, sizeof(float4));
    }
  } else if (int j = threadIdx.x % kFloats; j < d) {
    for (int row = threadIdx.x / kFloats; row < count; row += kBlock / kFloats) {
      __pipeline_memcpy_async(reinterpret_cast<float*>(to[row]) + j, &from[row * d + j], 4);
    }
  }
  __pipeline_commit();
  __pipeline_wait_prior(0);
  __syncthreads();
}

__device__ float4 operator+(float4 a, float4 b) {
  return {a.x + b.x, a.y + b.y, a.z + b.z, a.w + b.w};
}

__device__ float minus_dot(float start, float4 a, float4 b) {
  return fmaf(-a.w, b.w, fmaf(-a.z, b.z, fmaf(-a.y, b.y, fmaf(-a.x, b.x, start))));
}

// nearest[p] is the centre nearest to row p * kBlock + threadIdx.x of the tile.
template <int kQuads, int kClusters, int kPerThread>
__device__ void find_nearest(const Shared<kQuads, kClusters, kPerThread>& shared, int k,
                             int (&nearest)[kPerThread]) {
  // TODO: copy this thread's points into registers. Then score all of them against one centre
  // after another, loading each quad of the centre once. The least |c|^2 / 2 - x . c wins.
  // START WITH: for (int p = 0; p < kPerThread; ++p) nearest[p] = 0;
  float4 mine[kPerThread][kQuads];
  float least[kPerThread];
#pragma unroll
  for (int p = 0; p < kPerThread; ++p) {
#pragma unroll
    for (int q = 0; q < kQuads; ++q) mine[p][q] = shared.points[p * kBlock + threadIdx.x][q];
    least[p] = INFINITY;
    nearest[p] = 0;
  }
  // Each quad is loaded a whole centre before it is needed, so nothing waits for shared memory.
  float4 centre[kQuads];
  float half_norm = shared.half_norms[0];
#pragma unroll
  for (int q = 0; q < kQuads; ++q) centre[q] = shared.centres[0][q];
#pragma unroll kUnroll
  for (int c = 0; c < k; ++c) {
    float score[kPerThread];
    for (float& each : score) each = half_norm;
    half_norm = shared.half_norms[c + 1];
#pragma unroll
    for (int q = 0; q < kQuads; ++q) {
#pragma unroll
      for (int p = 0; p < kPerThread; ++p) score[p] = minus_dot(score[p], mine[p][q], centre[q]);
      centre[q] = shared.centres[c + 1][q];
    }
#pragma unroll
    for (int p = 0; p < kPerThread; ++p) {
      if (score[p] < least[p]) {
        least[p] = score[p];
        nearest[p] = c;
      }
    }
  }
  // END
}

// Adds each cluster's list of points to its sum and count.
template <int kQuads, int kClusters, int kPerThread>
__device__ void add_lists(Shared<kQuads, kClusters, kPerThread>& shared, int k) {
  // TODO: give each cluster kQuads neighbouring threads, which walk its list together. Each adds
  // up one quad. Nobody else touches that sum, so it needs no atomic.
  int q = threadIdx.x % kQuads;
  for (int c = threadIdx.x / kQuads; c < k; c += kBlock / kQuads) {
    float4 sum = {};  // small terms first meet each other, which keeps their digits
    int count = 0;
    for (int row = shared.head[c]; row != kNone; row = shared.next[row]) {
      sum = sum + shared.points[row][q];
      ++count;
    }
    shared.sums[c][q] = shared.sums[c][q] + sum;
    if (q == 0) shared.counts[c] += count;
  }
  // END
}

template <int kQuads, int kClusters, int kPerThread>
__global__ void __launch_bounds__(kBlock, kBlocksPerSm)
    fused_kernel(const float* points, const float* centres, int* labels, Totals totals,
                 Shape shape) {
  extern __shared__ float4 memory[];
  auto& shared = *reinterpret_cast<Shared<kQuads, kClusters, kPerThread>*>(memory);
  constexpr int kTile = kBlock * kPerThread;
  const auto [n, d, k] = shape;

  for (int at = threadIdx.x; at < sizeof(shared) / sizeof(float4); at += kBlock) memory[at] = {};
  __syncthreads();
  copy_rows<kQuads>(shared.centres, centres, k, d);
  for (int c = threadIdx.x; c < k; c += kBlock) {
    float minus_norm = 0;
    for (float4 quad : shared.centres[c]) minus_norm = minus_dot(minus_norm, quad, quad);
    shared.half_norms[c] = -minus_norm / 2;
  }

  int changed = 0;
  for (int first = blockIdx.x * kTile; first < n; first += gridDim.x * kTile) {
    int count = min(kTile, n - first);
    int before[kPerThread], nearest[kPerThread];
#pragma unroll
    for (int p = 0; p < kPerThread; ++p) {
      int row = p * kBlock + threadIdx.x;
      if (row < count) before[p] = labels[first + row];
    }
    for (int c = threadIdx.x; c < kClusters; c += kBlock) shared.head[c] = kNone;
    copy_rows<kQuads>(shared.points, &points[first * d], count, d);

    find_nearest(shared, k, nearest);
#pragma unroll
    for (int p = 0; p < kPerThread; ++p) {
      int row = p * kBlock + threadIdx.x;
      if (row >= count) break;
      changed += nearest[p] != before[p];
      labels[first + row] = nearest[p];
      shared.next[row] = atomicExch(&shared.head[nearest[p]], row);
    }
    __syncthreads();
    add_lists(shared, k);
    __syncthreads();
  }

  for (int at = threadIdx.x; at < k * d; at += kBlock) {
    double sum = reinterpret_cast<float*>(shared.sums[at / d])[at % d];
    atomicAdd(&totals.sums[at], sum);
  }
  for (int c = threadIdx.x; c < k; c += kBlock) atomicAdd(&totals.counts[c], shared.counts[c]);
  for (int offset = 16; offset > 0; offset /= 2)
    changed += __shfl_down_sync(0xffffffff, changed, offset);
  if (threadIdx.x % 32 == 0) atomicAdd(totals.changed, changed);
}

// False when the problem is too large for this version, or this version for the GPU.
template <int kQuads, int kClusters, int kPerThread>
bool try_fused(const float* points, const float* centres, int* labels, Totals totals, Shape shape) {
  constexpr int kBytes = sizeof(Shared<kQuads, kClusters, kPerThread>);
  auto kernel = fused_kernel<kQuads, kClusters, kPerThread>;
  int device = 0, most_bytes = 0, sms = 0, blocks_per_sm = 0;
  CUDA_CHECK(cudaGetDevice(&device));
  CUDA_CHECK(cudaDeviceGetAttribute(&most_bytes, cudaDevAttrMaxSharedMemoryPerBlockOptin, device));
  if (shape.d > 4 * kQuads || shape.k > kClusters || kBytes > most_bytes) return false;

  CUDA_CHECK(cudaFuncSetAttribute(kernel, cudaFuncAttributeMaxDynamicSharedMemorySize, kBytes));
  CUDA_CHECK(cudaDeviceGetAttribute(&sms, cudaDevAttrMultiProcessorCount, device));
  CUDA_CHECK(cudaOccupancyMaxActiveBlocksPerMultiprocessor(&blocks_per_sm, kernel, kBlock, kBytes));
  int blocks = std::min(ceil_div(shape.n, kBlock * kPerThread), sms * blocks_per_sm);
  kernel<<<blocks, kBlock, kBytes>>>(points, centres, labels, totals, shape);
  return true;
}

// Step 3's way, which takes any size.
__global__ void relabel_kernel(const float* points, const float* centres, int* labels, int* changed,
                               Shape shape) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i >= shape.n) return;
  int nearest = nearest_centre(&points[i * shape.d], centres, shape);
  if (nearest != labels[i]) atomicAdd(changed, 1);
  labels[i] = nearest;
}

void iterate(const float* points, float* centres, int* labels, Totals totals, Shape shape) {
  const auto [n, d, k] = shape;
  clear(totals, shape);
  // Quads in a row, clusters, and points for each thread.
  bool fused = try_fused<2, 256, 4>(points, centres, labels, totals, shape) ||
               try_fused<8, 64, 4>(points, centres, labels, totals, shape) ||
               try_fused<16, 64, 1>(points, centres, labels, totals, shape);
  if (!fused) {
    relabel_kernel<<<ceil_div(n, kBlock), kBlock>>>(points, centres, labels, totals.changed, shape);
    add_kernel<<<ceil_div(n * d, kBlock), kBlock>>>(points, labels, totals, shape);
  }
  divide_kernel<<<ceil_div(k * d, kBlock), kBlock>>>(totals, centres, shape);
  CUDA_CHECK(cudaGetLastError());
}

Ending kmeans(const float* points, float* centres, int* labels, Totals totals, Shape shape,
              int limit) {
  CUDA_CHECK(cudaMemset(labels, 0xff, shape.n * sizeof(int)));
  for (int iteration = 1; iteration <= limit; ++iteration) {
    iterate(points, centres, labels, totals, shape);
    int changed = 0;
    CUDA_CHECK(cudaMemcpy(&changed, totals.changed, sizeof(int), cudaMemcpyDeviceToHost));
    if (changed == 0) return {iteration, true};
  }
  return {limit, false};
}

int main() { return run_kmeans(kmeans); }
