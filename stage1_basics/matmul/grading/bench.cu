// Times stage 1's matmul steps beside the CPU.
#include "stage1_basics/grading/benchmarks.h"
#include "stage1_basics/matmul/matmul.cuh"

namespace {

// Step 1 needs its own n and k, so only step 2 takes part in the square cases.
struct Case {
  const char* name;
  int m, n, k;
  bool with_copies;
};

constexpr Case kCases[] = {{"tall", 1 << 16, kN, kK, false},
                           {"copies", 1024, 1024, 1024, true},
                           {"kernel", 1024, 1024, 1024, false}};

}  // namespace

void warpwise::benchmark(Bench& bench) {
  for (const Case& size : kCases) {
    const int m = size.m, n = size.n, k = size.k;
    if (!bench.begin_case(size.name, matmul_work(m, n, k))) continue;
    const Input<float> a("a", random_floats(m * k, 1)), b("b", random_floats(k * n, 2));
    const float *host_a = a.host().data(), *host_b = b.host().data();
    const auto on_cpu = [&](float* c) { matmul_cpu_into(host_a, host_b, c, m, n, k); };

    if (size.with_copies) {
      std::vector<float> c(m * n);
      verify_against_cpu(bench, c, 1e-3, on_cpu);
      bench.steps(STEP_FUNCTION(matmul_flat),
                  [&](auto* step) { step(host_a, host_b, c.data(), m, n, k); });
      continue;
    }
    Output<float> c("c", m, n);
    verify_against_cpu(bench, c, 1e-3, on_cpu);
    if (n == kN && k == kK) {
      bench.steps(STEP_FUNCTION(launch_matmul_2d), [&](auto* step) {
        step(rows_of<kK>(a.data()), rows_of<kN>(b.data()), rows_of<kN>(c.data()), m);
      });
    }
    bench.steps(STEP_FUNCTION(launch_matmul_flat), [&](auto* step) { step(a, b, c, m, n, k); });
  }
}
