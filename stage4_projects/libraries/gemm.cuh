// Stage 2's problem again, for cuBLAS: C = A B, where A is m x k and B is k x n, all row-major.
// The largest size that the check gives is m = 1,021, n = 1,543 and k = 517.
#pragma once

#include <cublas_v2.h>

#include <vector>

#include "stage2_memory/matmul/matmul.cuh"
#include "stage3_optimization/harness.cuh"

// CUDA_CHECK, for cuBLAS's own kind of status.
#define CUBLAS_CHECK(call)                                                      \
  do {                                                                          \
    const cublasStatus_t cublas_check_status = (call);                          \
    if (cublas_check_status != CUBLAS_STATUS_SUCCESS) {                         \
      std::fprintf(stderr, "%s:%d: %s failed: %s\n", __FILE__, __LINE__, #call, \
                   cublasGetStatusString(cublas_check_status));                 \
      std::exit(EXIT_FAILURE);                                                  \
    }                                                                           \
  } while (false)

// What step 1 defines. The three pointers are device memory.
void gemm(cublasHandle_t cublas, const float* a, const float* b, float* c, int m, int n, int k);

// cuBLAS keeps its settings and its scratch memory behind a handle, which is slow to make.
struct Cublas {
  Cublas() { CUBLAS_CHECK(cublasCreate(&handle)); }
  ~Cublas() { cublasDestroy(handle); }
  Cublas(const Cublas&) = delete;
  Cublas& operator=(const Cublas&) = delete;

  cublasHandle_t handle = nullptr;
};

// The step's main(): the same product by a tiled kernel, by the step and by the CPU.
inline int run_gemm(decltype(gemm)* step, decltype(matmul)* tiled) {
  constexpr int kM = 384, kN = 512, kK = 256;
  const std::vector<float> a = random_floats(kM * kK, 1);
  const std::vector<float> b = random_floats(kK * kN, 2);
  std::vector<float> want;
  const float cpu_ms =
      milliseconds_on_cpu([&] { want = matmul_cpu<float>(a.data(), b.data(), kM, kN, kK); });

  const DeviceBuffer<float> device_a(a), device_b(b);
  const auto race = [&](const char* name, auto multiply) {
    const DeviceBuffer<float> c(std::vector<float>(want.size()));
    const float gpu_ms = milliseconds_on_gpu([&] { multiply(c); });
    std::printf("%s\n", name);
    return print_result(all_close(c.to_host(), want, 1e-3), gpu_ms, cpu_ms,
                        matmul_work(kM, kN, kK));
  };
  race("The tiled kernel", [&](float* c) { tiled(device_a, device_b, c, kM, kN, kK); });
  const Cublas cublas;
  return race("\ncuBLAS",
              [&](float* c) { step(cublas.handle, device_a, device_b, c, kM, kN, kK); });
}
