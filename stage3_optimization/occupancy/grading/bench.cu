// Times the step beside grids of other sizes and kernels with fewer loads in flight, at low
// occupancy and at full.
#include "common/bench/bench.h"
#include "stage3_optimization/occupancy/kernel.cuh"
#include "stage3_optimization/occupancy/occupancy.cuh"

namespace warpwise {
namespace {

constexpr int kSize = 1 << 26;
constexpr float kFactor = 3;

int wave_of(decltype(scale_kernel<1>)* kernel, BlockShape shape) {
  int sms = 0, per_sm = 0;
  CUDA_CHECK(cudaDeviceGetAttribute(&sms, cudaDevAttrMultiProcessorCount, 0));
  CUDA_CHECK(cudaOccupancyMaxActiveBlocksPerMultiprocessor(&per_sm, kernel, shape.threads,
                                                           shape.shared_bytes));
  return sms * per_sm;
}

void time_shape(Bench& bench, const char* name, BlockShape shape) {
  if (!bench.begin_case(name, scale_work(kSize))) return;
  const Input<float> in("in", random_floats(bench.host_part(kSize), 1), kSize);
  Output<float> out("out", kSize);
  std::vector<float> want(in.host().size());
  bench.cpu([&] { want = scale_cpu(in.host(), kFactor, std::move(want)); });
  bench.verify([&] { out.poison(); }, [&] { return compare(out, want); });

  const auto time_grid = [&](const char* label, auto* kernel, int blocks) {
    bench.peer(label, [&] {
      kernel<<<blocks, shape.threads, shape.shared_bytes>>>(in, out, kSize, kFactor);
    });
  };
  if (!bench.is_simulated()) {
    time_grid("64 blocks", scale_kernel<8>, 64);
    time_grid("a wave and one block", scale_kernel<8>, wave_of(scale_kernel<8>, shape) + 1);
    time_grid("1 load in flight", scale_kernel<1>, wave_of(scale_kernel<1>, shape));
    time_grid("2 loads in flight", scale_kernel<2>, wave_of(scale_kernel<2>, shape));
    time_grid("4 loads in flight", scale_kernel<4>, wave_of(scale_kernel<4>, shape));
  }
  bench.steps(STEP_FUNCTION(scale), [&](auto* step) { step(in, out, kSize, kFactor, shape); });
}

}  // namespace

void benchmark(Bench& bench) {
  time_shape(bench, "low", {128, 48 * 1024});
  time_shape(bench, "full", {256, 0});
}

}  // namespace warpwise
