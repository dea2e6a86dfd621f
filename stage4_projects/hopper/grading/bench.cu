// Times the Hopper steps, each beside what one would write for an older GPU.
#include "common/bench/bench.h"
#include "common/bench/graph_peer.h"
#include "stage4_projects/hopper/block_sum.cuh"
#include "stage4_projects/hopper/hopper.cuh"

namespace warpwise {
namespace {

constexpr int kRowBlock = 1024;
constexpr int kLayerBlock = 256;

__global__ void read_row_twice(const float* __restrict__ in, float* __restrict__ out, int cols) {
  in += std::size_t{blockIdx.x} * cols;
  out += std::size_t{blockIdx.x} * cols;
  float squares = 0;
#pragma unroll 8
  for (int col = threadIdx.x; col < cols; col += kRowBlock) squares += in[col] * in[col];
  const float scale = rsqrtf(block_sum(squares));
#pragma unroll 8
  for (int col = threadIdx.x; col < cols; col += kRowBlock) out[col] = scale * in[col];
}

__global__ void plain_layer(const float* weights, const float* x, float* y) {
  weights += blockIdx.x * kMaxWidth;
  float sum = 0;
#pragma unroll
  for (int col = 0; col < kMaxWidth; col += kLayerBlock) {
    sum += weights[col + threadIdx.x] * x[col + threadIdx.x];
  }
  sum = block_sum(sum);
  if (threadIdx.x == 0) y[blockIdx.x] = tanhf(sum);
}

void time_rows(Bench& bench) {
  const int rows = 1024, cols = kMaxCols;
  if (!bench.begin_case("rows", long_rows_work(rows * cols))) return;
  const int part = bench.host_part(rows, cols);
  const Input<float> in("in", random_floats(part * cols, 1), rows * cols);
  Output<float> out("out", rows, cols);
  std::vector<float> want(part * cols);
  bench.cpu([&] { want = unit_long_rows_cpu(in.host(), cols, std::move(want)); });
  bench.verify([&] { out.poison(); }, [&] { return compare(out, want, 1e-7); });
  bench.peer("a block for each row", [&] { read_row_twice<<<rows, kRowBlock>>>(in, out, cols); });
  bench.steps(STEP_FUNCTION(unit_long_rows), [&](auto* step) { step(in, out, rows, cols); });
}

void time_layers(Bench& bench) {
  const int width = kMaxWidth, layers = 32;
  if (!bench.begin_case("layers", forward_work(layers * width * width))) return;
  const int part = bench.host_part(layers, std::size_t{width} * width);
  const Input<float> weights("weights", random_weights(width, part), layers * width * width);
  const Input<float> x("x", random_floats(width, 1));
  Output<float> out("out", layers, width);
  std::vector<float> want;
  bench.cpu([&] { want = forward_cpu<float>(weights.host(), x.host()); });
  bench.verify([&] { out.poison(); }, [&] { return compare(out, want, 1e-4); });

  const auto launch_all = [&](cudaStream_t stream) {
    const float* matrix = weights;
    const float* before = x;
    float* next = out;
    for (int layer = 0; layer < layers; ++layer) {
      plain_layer<<<width, kLayerBlock, 0, stream>>>(matrix, before, next);
      matrix += width * width;
      before = next;
      next += width;
    }
  };
  bench.peer("plain launches", [&] { launch_all(nullptr); });
  time_as_graph(bench, launch_all);

  bench.steps(STEP_FUNCTION(forward), [&](auto* step) { step(weights, x, out, width, layers); });
}

}  // namespace

void benchmark(Bench& bench) {
  time_rows(bench);
  time_layers(bench);
}

}  // namespace warpwise
