// Times the stencil steps beside the CPU, and beside the kernels that their skeletons start with.
#include "common/bench/bench.h"
#include "stage2_memory/stencil/stencil.cuh"

namespace warpwise {
namespace {

constexpr const char* kPlain = "global memory alone";

__global__ void plain_average_kernel(const float* in, float* out, int n) {
  const int i = blockIdx.x * blockDim.x + threadIdx.x;
  float sum = 0;
  for (int offset = -kRadius; offset <= kRadius; ++offset) {
    if (i + offset >= 0 && i + offset < n) sum += in[i + offset];
  }
  if (i < n) out[i] = sum * (1.0f / kWindow);
}

__global__ void plain_convolve_kernel(const float* in, float* out, int side, const float* filter) {
  const int row = blockIdx.y * blockDim.y + threadIdx.y;
  const int col = blockIdx.x * blockDim.x + threadIdx.x;
  float sum = 0;
  for (int y = 0; y < kFilterWidth; ++y) {
    for (int x = 0; x < kFilterWidth; ++x) {
      const int r = row - kFilterRadius + y;
      const int c = col - kFilterRadius + x;
      const bool inside = r >= 0 && r < side && c >= 0 && c < side;
      sum += filter[y * kFilterWidth + x] * (inside ? in[r * side + c] : 0.0f);
    }
  }
  if (row < side && col < side) out[row * side + col] = sum;
}

void measure_average(Bench& bench) {
  constexpr int n = 1 << 26;
  if (!bench.begin_case("1D", moving_average_work(n))) return;
  const Input<float> in("in", random_floats(bench.host_part(n), 1), n);
  Output<float> out("out", n);

  std::vector<float> want(in.host().size());
  bench.cpu([&] { want = moving_average_cpu<float>(in.host(), std::move(want)); });
  bench.verify([&] { out.poison(); }, [&] { return compare(out, want, 1e-5); });
  bench.peer(kPlain, [&] { plain_average_kernel<<<ceil_div(n, 256), 256>>>(in, out, n); });
  bench.steps(STEP_FUNCTION(moving_average), [&](auto* step) { step(in, out, n); });
}

void measure_convolution(Bench& bench) {
  constexpr int side = 8192;
  if (!bench.begin_case("2D", convolve_work(side * side))) return;
  const int rows = bench.host_part(side, side);
  const Input<float> in("in", random_floats(rows * side, 1), side * side);
  const Input<float> filter("filter", random_floats(kFilterSize, 2));
  Output<float> out("out", side, side);

  std::vector<float> want(rows * side);
  bench.cpu(
      [&] { want = convolve_cpu<float>(in.host(), rows, side, filter.host(), std::move(want)); });
  bench.verify([&] { out.poison(); }, [&] { return compare(out, want, 1e-4); });
  const dim3 block(32, 16);
  const dim3 grid(ceil_div(side, block.x), ceil_div(side, block.y));
  bench.peer(kPlain, [&] { plain_convolve_kernel<<<grid, block>>>(in, out, side, filter); });
  bench.steps(STEP_FUNCTION(convolve),
              [&](auto* step) { step(in, out, side, side, filter.host().data()); });
}

}  // namespace

void benchmark(Bench& bench) {
  measure_average(bench);
  measure_convolution(bench);
}

}  // namespace warpwise
