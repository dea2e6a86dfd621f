// Times the cooperative groups steps, each beside what one would write without them.
#include "common/bench/bench.h"
#include "common/bench/graph_peer.h"
#include "stage4_projects/cooperative_groups/groups.cuh"

namespace warpwise {
namespace {

constexpr int kBlock = 256;

// kThreads threads for each row: a warp, or one thread.
template <int kThreads>
__global__ void plain_unit_rows(const float* in, float* out, int cols) {
  const int thread = blockIdx.x * kBlock + threadIdx.x;
  const int lane = thread % kThreads;
  in += thread / kThreads * cols;
  out += thread / kThreads * cols;
  float squares = 0;
  for (int col = lane; col < cols; col += kThreads) squares += in[col] * in[col];
  for (int gap = kThreads / 2; gap > 0; gap /= 2)
    squares += __shfl_xor_sync(0xffffffff, squares, gap);
  const float scale = rsqrtf(squares);
  for (int col = lane; col < cols; col += kThreads) out[col] = scale * in[col];
}

__global__ void one_time_step(const float* now, float* next) {
  const int i = 1 + blockIdx.x * kBlock + threadIdx.x;
  next[i] = mixed(now, i);
}

void time_rows(Bench& bench) {
  const int rows = 1 << 22, cols = 16;
  if (!bench.begin_case("rows", unit_rows_work(rows * cols))) return;
  const int part = bench.host_part(rows, cols);
  const Input<float> in("in", random_floats(part * cols, 1), rows * cols);
  Output<float> out("out", rows, cols);
  std::vector<float> want(part * cols);
  bench.cpu([&] { unit_rows_cpu(in.host(), want, cols); });
  bench.verify([&] { out.poison(); }, [&] { return compare(out, want, 1e-5); });
  bench.peer("a thread for each row",
             [&] { plain_unit_rows<1><<<rows / kBlock, kBlock>>>(in, out, cols); });
  bench.peer("a warp for each row",
             [&] { plain_unit_rows<32><<<rows / kBlock * 32, kBlock>>>(in, out, cols); });
  bench.steps(STEP_FUNCTION(unit_rows), [&](auto* step) { step(in, out, rows, cols); });
}

void time_rod(Bench& bench) {
  const int n = 1 << 16, steps = 1000;
  if (!bench.begin_case("rod", heat_work(n, steps))) return;
  const std::vector<float> rod = random_rod(n);
  DeviceArray<float> a("a", rod), b("b", rod);
  std::vector<float> want;
  bench.cpu([&] { want = diffuse_cpu<float>(rod, steps); });
  bench.verify([&] { a.upload(rod); }, [&] { return compare(a, want, 2 * heat_tolerance(steps)); });
  bench.include_launch_time();  // it is what this step saves

  const auto launch_all = [&](cudaStream_t stream) {
    for (int step = 0; step < steps; step += 2) {
      one_time_step<<<n / kBlock, kBlock, 0, stream>>>(a, b);
      one_time_step<<<n / kBlock, kBlock, 0, stream>>>(b, a);
    }
  };
  bench.peer("a launch for each step", [&] { launch_all(nullptr); });
  time_as_graph(bench, launch_all);

  bench.steps(STEP_FUNCTION(diffuse), [&](auto* step) { step(a, b, n, steps); });
}

}  // namespace

void benchmark(Bench& bench) {
  time_rows(bench);
  time_rod(bench);
}

}  // namespace warpwise
