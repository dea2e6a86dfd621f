// Times the sgemm steps, in the same way as stage 2's.
#include "stage2_memory/matmul/grading/bench_case.h"
#include "stage3_optimization/sgemm/sgemm.cuh"

void warpwise::benchmark(Bench& bench) {
  for (const int n : {2048, 4096}) time_products(bench, n, STEP_FUNCTION(sgemm));
}
