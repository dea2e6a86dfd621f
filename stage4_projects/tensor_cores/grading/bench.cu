// Times the steps in each format, beside cuBLAS in the same format, and prints each one's error.
#include <cublas_v2.h>

#include <chrono>
#include <thread>

#include "stage2_memory/matmul/grading/bench_case.h"
#include "stage4_projects/tensor_cores/tensor_cores.cuh"
#include "topic_steps.h"

namespace warpwise {
namespace {

// Large products that follow each other closely take an H100 to its power limit, and it then slows
// down for whoever comes later. A rest before each call gives cuBLAS and every step the same GPU.
constexpr std::chrono::milliseconds kRest{5};

template <typename T>
void time_format(Bench& bench, int n, cudaDataType type, cublasComputeType_t compute,
                 const std::vector<Step>& only_steps = {}) {
  if (!bench.begin_case(format("%s-%d", kFormatName<T>, n), gemm_work<T>(n, n, n))) return;
  const std::vector<float> a_floats = random_floats(n * n, 1);
  const std::vector<float> b_floats = random_floats(n * n, 2);
  const Input<T> a("a", converted<T>(a_floats));
  const Input<T> b("b", converted<T>(b_floats));
  Output<float> c("c", n, n);

  const int rows = std::min<double>(n, kMostCpuMultiplications / n / n);
  std::vector<float> first_rows;
  bench.cpu([&] { first_rows = matmul_cpu<float>(a_floats.data(), b_floats.data(), rows, n, n); },
            static_cast<double>(rows) / n);

  // The first rows give the error. Freivalds' test covers the rest: its elements are sums of n^2
  // products of about 0.5, and each may be off by six times the error that the format allows.
  const std::vector<double> x = random_integers<double>(n, 3, 1, 2);
  const std::vector<double> want = times(a_floats, times(b_floats, x));
  const auto judge = [&]() -> std::optional<Problem> {
    const std::vector<float> got = c.download();
    const double error = relative_error(got, first_rows);
    std::printf("  the next line's relative error: %.2e\n", error);
    if (error > kMostError<T>) {
      return Problem{"`c` is too far off", format("Its relative error is %.1e.", error)};
    }
    return compare(HostArray<double>{"c x", times(got, x)}, want, 6 * kMostError<T> * 0.5 * n);
  };
  bench.verify([&] { c.poison(); }, judge);
  if (n > 4096) bench.before_each([] { std::this_thread::sleep_for(kRest); });

  // cuBLAS is column-major, and a row-major A B is a column-major B A.
  cublasHandle_t cublas = nullptr;
  cublasCreate(&cublas);
  const float one = 1;
  const float zero = 0;
  bench.peer("cuBLAS", [&] {
    cublasGemmEx(cublas, CUBLAS_OP_N, CUBLAS_OP_N, n, n, n, &one, b.data(), type, n, a.data(), type,
                 n, &zero, c.data(), CUDA_R_32F, n, compute, CUBLAS_GEMM_DEFAULT);
  });
  cublasDestroy(cublas);

  bench.steps(
      StepFunction<void(const T*, const T*, float*, int, int, int)>{"gemm"},
      [&](auto* step) { step(a, b, c, n, n, n); }, only_steps);
}

}  // namespace

void benchmark(Bench& bench) {
  time_format<float>(bench, 4096, CUDA_R_32F, CUBLAS_COMPUTE_32F_FAST_TF32);
  time_format<fp16>(bench, 4096, CUDA_R_16F, CUBLAS_COMPUTE_32F);
  time_format<bf16>(bench, 4096, CUDA_R_16BF, CUBLAS_COMPUTE_32F);
  time_format<bf16>(bench, 8192, CUDA_R_16BF, CUBLAS_COMPUTE_32F,
                    {Step::kMma, Step::kWgmma, Step::kProducer, Step::kPersistent});
}

}  // namespace warpwise
