// Times the libraries steps beside the CPU, and cuBLAS beside the tiled kernel too.
#include "common/bench/bench.h"
#include "stage2_memory/matmul/grading/bench_case.h"
#include "stage4_projects/libraries/darts.cuh"
#include "stage4_projects/libraries/gemm.cuh"
#include "stage4_projects/libraries/schedule.cuh"
#include "stage4_projects/libraries/tiled.cuh"

namespace warpwise {
namespace {

void time_gemm(Bench& bench) {
  const int n = 4096;
  product_case(bench, "gemm", n, [&](const float* a, const float* b, float* c) {
    bench.peer("the tiled kernel", [&] { tiled_matmul(a, b, c, n, n, n); });
    const Cublas cublas;
    bench.steps(STEP_FUNCTION(gemm), [&](auto* step) { step(cublas.handle, a, b, c, n, n, n); });
  });
}

void time_darts(Bench& bench) {
  const int n = 1 << 28, on_cpu = n / 16;
  if (!bench.begin_case("darts", darts_work(n))) return;
  volatile unsigned kept = 0;  // or the optimiser would drop the CPU's loop
  bench.cpu([&] { kept = throw_darts_cpu(kept, on_cpu, 1); }, static_cast<double>(on_cpu) / n);

  Output<unsigned> hits("hits", 1);
  const Odds odds(n, 1);
  bench.verify([&] { hits.poison(); },
               [&] { return compare(hits, std::vector{odds.mean}, odds.tolerance()); });

  const DeviceArray<float> xy("xy", std::size_t{2} * n);
  bench.prepare_steps(STEP_FUNCTION(make_generator), [&](auto* make) {
    curandGenerator_t generator = make(1);
    bench.steps(STEP_FUNCTION(throw_stored_darts),
                [&](auto* step) { step(generator, xy, n, 1, hits); });
    CURAND_CHECK(curandDestroyGenerator(generator));
  });
  bench.steps(STEP_FUNCTION(throw_darts), [&](auto* step) { step(1, n, 1, hits); });
}

void time_schedule(Bench& bench) {
  const int n = 1 << 24;
  if (!bench.begin_case("schedule", schedule_work(n))) return;
  const Input<int> unsorted("unsorted", random_lengths(n));
  std::vector<int> want_lengths;
  std::vector<std::int64_t> want_waits(n);
  std::int64_t want_total = 0, total = 0;
  bench.cpu([&] {
    want_lengths = unsorted.host();
    want_total = schedule_cpu(want_lengths, want_waits);
  });

  const DeviceArray<int> lengths("lengths", n);
  Output<std::int64_t> waits("waits", n);
  bench.before_each([&] {
    CUDA_CHECK(cudaMemcpy(lengths, unsorted, unsorted.bytes(), cudaMemcpyDeviceToDevice));
  });
  bench.verify([&] { waits.poison(); },
               [&]() -> std::optional<Problem> {
                 if (total != want_total) return Problem{"the total is wrong", ""};
                 const std::optional<Problem> problem = compare(lengths, want_lengths);
                 return problem ? problem : compare(waits, want_waits);
               });
  bench.include_launch_time();  // Thrust waits for the GPU in every call
  bench.steps(STEP_FUNCTION(schedule), [&](auto* step) { total = step(lengths, waits, n); });
}

}  // namespace

void benchmark(Bench& bench) {
  time_gemm(bench);
  time_darts(bench);
  time_schedule(bench);
}

}  // namespace warpwise
