// Times the matmul steps.
#include "stage2_memory/matmul/grading/bench_case.h"

void warpwise::benchmark(Bench& bench) {
  for (const int n : {256, 512, 1024, 2048, 4096}) time_products(bench, n, STEP_FUNCTION(matmul));
}
