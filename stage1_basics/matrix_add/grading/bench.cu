// Times the matrix add steps beside the CPU.
#include "stage1_basics/grading/benchmarks.h"
#include "stage1_basics/matrix_add/matrix_add.cuh"

void warpwise::benchmark(Bench& bench) {
  constexpr int kSide = 4096, kSize = kSide * kSide;
  const std::vector<float> a = random_floats(kSize, 1);
  const std::vector<float> b = random_floats(kSize, 2);
  const auto on_cpu = [&](float* c) { matrix_add_cpu(a.data(), b.data(), c, kSide, kSide); };
  const Work work = matrix_add_work(kSide, kSide);

  if (bench.begin_case("copies", work)) {
    std::vector<float> c(kSize);
    verify_against_cpu(bench, c, 0, on_cpu);
    bench.steps(STEP_FUNCTION(matrix_add),
                [&](auto* step) { step(a.data(), b.data(), c.data(), kSide, kSide); });
  }
  // The same elements in two shapes.
  for (const int rows : {8, kSide}) {
    if (!bench.begin_case(rows == kSide ? "kernel" : "wide", work)) continue;
    const Input<float> d_a("a", a), d_b("b", b);
    Output<float> c("c", rows, kSize / rows);
    verify_against_cpu(bench, c, 0, on_cpu);
    bench.steps(STEP_FUNCTION(launch_matrix_add),
                [&](auto* step) { step(d_a, d_b, c, rows, kSize / rows); });
  }
}
