// Times the vector add steps beside the CPU.
#include "stage1_basics/grading/benchmarks.h"
#include "stage1_basics/vector_add/vector_add.cuh"

void warpwise::benchmark(Bench& bench) {
  constexpr int kSize = 1 << 20;
  const std::vector<float> a = random_floats(kSize, 1);
  const std::vector<float> b = random_floats(kSize, 2);
  const auto on_cpu = [&](float* c) { vector_add_cpu(a.data(), b.data(), c, kSize); };

  if (bench.begin_case("copies", vector_add_work(kSize))) {
    std::vector<float> c(kSize);
    verify_against_cpu(bench, c, 0, on_cpu);
    bench.steps(STEP_FUNCTION(vector_add),
                [&](auto* step) { step(a.data(), b.data(), c.data(), kSize); });
  }
  if (bench.begin_case("kernel", vector_add_work(kSize))) {
    const Input<float> d_a("a", a), d_b("b", b);
    Output<float> c("c", kSize);
    verify_against_cpu(bench, c, 0, on_cpu);
    bench.steps(STEP_FUNCTION(launch_vector_add), [&](auto* step) { step(d_a, d_b, c, kSize); });
  }
}
