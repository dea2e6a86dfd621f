// One case of a benchmark of matrix products: square matrices, beside cuBLAS and the CPU.
#pragma once

#ifndef WARPWISE_SIMULATED
#include <cublas_v2.h>
#endif

#include <algorithm>
#include <numeric>

#include "common/bench/bench.h"
#include "stage2_memory/matmul/matmul.cuh"

namespace warpwise {

// All of 4096^3 would take one core most of a minute, so it does only the first rows.
constexpr double kMostCpuMultiplications = 1 << 30;

// A square matrix times a vector. Comparing C x with A (B x) for a random x tests all of C in n^2
// steps (Freivalds' test).
inline std::vector<double> times(const std::vector<float>& matrix, const std::vector<double>& x) {
  std::vector<double> y(x.size());
  for (std::size_t row = 0; row < y.size(); ++row) {
    y[row] = std::inner_product(x.begin(), x.end(), &matrix[row * x.size()], 0.0);
  }
  return y;
}

// Sets the case up, times the CPU, and leaves the rest to time_on_gpu(a, b, c).
template <typename Function>
void product_case(Bench& bench, const std::string& name, int n, Function time_on_gpu) {
  if (!bench.begin_case(name, matmul_work(n, n, n))) return;
  const int part = bench.host_part(n, n);  // rows of b, and so terms of each sum
  const Input<float> a("a", random_floats(part * n, 1), n * n);
  const Input<float> b("b", random_floats(part * n, 2), n * n);
  Output<float> c("c", n, n);

  const int rows = std::min<double>(n, kMostCpuMultiplications / n / n);
  std::vector<float> on_cpu;
  bench.cpu([&] { on_cpu = matmul_cpu<float>(a.host().data(), b.host().data(), rows, n, part); },
            static_cast<double>(rows) / n);

  // Rounding moves an output by less than 2^-24 n, at random, and an element of C x adds up n
  // such errors. One product left out moves it by about 0.25, which is more.
  const auto judge = [&] {
    const std::vector<double> x = random_integers<double>(n, 3, 1, 2);
    return compare(HostArray<double>{"c x", times(c.download(), x)},
                   times(a.host(), times(b.host(), x)), 4 * 0x1p-24 * n * std::sqrt(n));
  };
  bench.verify([&] { c.poison(); }, judge);
  time_on_gpu(a, b, c);
}

inline void time_products(Bench& bench, int n, const StepFunction<decltype(matmul)>& function) {
  product_case(bench, std::to_string(n), n, [&](const float* a, const float* b, float* c) {
#ifndef WARPWISE_SIMULATED
    // cuBLAS is column-major, and a row-major A B is a column-major B A.
    cublasHandle_t cublas = nullptr;
    cublasCreate(&cublas);
    const float one = 1;
    const float zero = 0;
    bench.peer("cuBLAS", [&] {
      cublasSgemm(cublas, CUBLAS_OP_N, CUBLAS_OP_N, n, n, n, &one, b, n, a, n, &zero, c, n);
    });
    cublasDestroy(cublas);
#endif

    bench.steps(function, [&](auto* step) { step(a, b, c, n, n, n); });
  });
}

}  // namespace warpwise
