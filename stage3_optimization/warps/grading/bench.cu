// Times each warp step beside the kernel that it starts from.
#include "common/bench/bench.h"
#include "stage3_optimization/warps/warps.cuh"

namespace warpwise {
namespace {

constexpr int kBlock = 256;

__global__ void divergent_scramble(const unsigned* in, unsigned* out, int rounds) {
  const int i = blockIdx.x * kBlock + threadIdx.x;
  out[i] = i % 2 == 0 ? scramble_even(in[i], rounds) : scramble_odd(in[i], rounds);
}

__global__ void normalize_in_shared_memory(const float* in, float* out, int rows, int cols) {
  __shared__ float sums[kBlock / kWarp][kWarp];
  const int lane = threadIdx.x, warp = threadIdx.y;
  const int row = blockIdx.x * (kBlock / kWarp) + warp;
  if (row >= rows) return;
  float mine = 0.0f, sum = 0.0f;
  for (int col = lane; col < cols; col += kWarp) mine += in[row * cols + col];
  sums[warp][lane] = mine;
  __syncwarp();
  for (const float other : sums[warp]) sum += other;
  const float scale = 1.0f / sum;
  for (int col = lane; col < cols; col += kWarp) {
    out[row * cols + col] = scale * in[row * cols + col];
  }
}

__global__ void atomic_for_each_element(const int* in, int* out, int* count) {
  const int value = in[blockIdx.x * kBlock + threadIdx.x];
  if (value > 0) out[atomicAdd(count, 1)] = value;
}

void time_scramble(Bench& bench) {
  const int n = 1 << 20, rounds = 256;
  if (!bench.begin_case("scramble", scramble_work(n))) return;
  const int part = bench.host_part(n, rounds);
  const Input<unsigned> in("in", random_integers<unsigned>(part, 1, 1, 1 << 30), n);
  Output<unsigned> out("out", n);
  std::vector<unsigned> want;
  bench.cpu([&] { want = scramble_cpu(in.host(), rounds); });
  bench.verify([&] { out.poison(); }, [&] { return compare(out, want); });
  bench.peer("divergent warps",
             [&] { divergent_scramble<<<n / kBlock, kBlock>>>(in, out, rounds); });
  bench.steps(STEP_FUNCTION(scramble), [&](auto* step) { step(in, out, n, rounds); });
}

void time_normalize(Bench& bench) {
  const int rows = 1 << 20, cols = 64;
  if (!bench.begin_case("normalize", normalize_work(rows * cols))) return;
  const int part = bench.host_part(rows, cols);
  const Input<float> in("in", random_floats(part * cols, 1, 1, 2), rows * cols);
  Output<float> out("out", rows, cols);
  std::vector<float> want(part * cols);
  bench.cpu([&] { want = normalize_rows_cpu(in.host(), cols, std::move(want)); });
  bench.verify([&] { out.poison(); }, [&] { return compare(out, want, 1e-6); });
  bench.peer("shared memory", [&] {
    const dim3 block(kWarp, kBlock / kWarp);
    normalize_in_shared_memory<<<rows / block.y, block>>>(in, out, rows, cols);
  });
  bench.steps(STEP_FUNCTION(normalize_rows), [&](auto* step) { step(in, out, rows, cols); });
}

void time_compaction(Bench& bench) {
  const int n = 1 << 24;
  if (!bench.begin_case("compact", keep_positive_work(n))) return;
  const Input<int> in("in", random_integers<int>(bench.host_part(n), 1, -999, 1000), n);
  Output<int> out("out", n), count("count", 1);
  std::vector<int> want;
  bench.cpu([&] { want = keep_positive_cpu(in.host()); });
  want = sorted_start(want, n);
  const auto judge = [&] {
    const HostArray<int> kept{"out, sorted", sorted_start(out.download(), count.download()[0])};
    return compare(kept, want);
  };
  bench.verify([&] { out.poison(); }, judge);
  bench.peer("an atomic for each element", [&] {
    CUDA_CHECK(cudaMemset(count, 0, sizeof(int)));
    atomic_for_each_element<<<n / kBlock, kBlock>>>(in, out, count);
  });
  bench.steps(STEP_FUNCTION(keep_positive), [&](auto* step) { step(in, out, count, n); });
}

}  // namespace

void benchmark(Bench& bench) {
  time_scramble(bench);
  time_normalize(bench);
  time_compaction(bench);
}

}  // namespace warpwise
