// Times the transpose steps beside cuBLAS and the CPU.
#ifndef WARPWISE_SIMULATED
#include <cublas_v2.h>
#endif

#include "common/bench/bench.h"
#include "stage2_memory/transpose/transpose.cuh"

void warpwise::benchmark(Bench& bench) {
  constexpr int n = 8192;
  if (!bench.begin_case(std::to_string(n), transpose_work(n, n))) return;
  const int rows = bench.host_part(n, n);
  const Input<float> in("in", random_floats(rows * n, 1), n * n);
  Output<float> out("out", n, n);

  std::vector<float> want(rows * n);
  bench.cpu([&] { want = transpose_cpu(in.host(), rows, n, std::move(want)); });
  bench.verify([&] { out.poison(); }, [&] { return compare(out, want); });

#ifndef WARPWISE_SIMULATED
  // cublasSgeam computes C = alpha op(A) + beta op(B), and with beta = 0 it does not read B.
  cublasHandle_t cublas = nullptr;
  cublasCreate(&cublas);
  const float one = 1;
  const float zero = 0;
  bench.peer("cuBLAS", [&] {
    cublasSgeam(cublas, CUBLAS_OP_T, CUBLAS_OP_N, n, n, &one, in, n, &zero, out, n, out, n);
  });
  cublasDestroy(cublas);
#endif

  bench.steps(STEP_FUNCTION(transpose), [&](auto* step) { step(in, out, n, n); });
}
