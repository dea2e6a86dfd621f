// The rates of cuBLAS and cuRAND on large problems.
#include <cublas_v2.h>
#include <curand.h>

#include <stdexcept>

#include "harness.cuh"

namespace {

constexpr int kSide = 4096;

void check(cublasStatus_t status) {
  if (status != CUBLAS_STATUS_SUCCESS) throw std::runtime_error(cublasGetStatusString(status));
}

void check(curandStatus_t status) {
  if (status != CURAND_STATUS_SUCCESS) throw std::runtime_error("a cuRAND call failed");
}

template <typename T>
__global__ void fill_operands(T* values, unsigned count) {
  for (unsigned i = thread_id(); i < count; i += thread_count()) {
    values[i] = static_cast<int>(scramble(i)) * 0x1p-31f;
  }
}

// Random operands matter: a GPU draws less power on zeros, and runs faster.
template <typename T, typename Scale>
double gemm_tflops(cublasHandle_t handle, cudaDataType type, cublasComputeType_t compute,
                   int side = kSide) {
  T* a = reinterpret_cast<T*>(arena());
  T* b = a + side * side;
  T* c = b + side * side;
  fill_operands<<<sm_count(), kFullBlock>>>(a, 2 * side * side);
  const Scale one = 1, zero = 0;
  const double ns = median_ns([&] {
    check(cublasGemmEx(handle, CUBLAS_OP_N, CUBLAS_OP_N, side, side, side, &one, a, type, side, b,
                       type, side, &zero, c, type, side, compute, CUBLAS_GEMM_DEFAULT));
  });
  return 2.0 * side * side * side / ns / 1e3;
}

void matrix_products() {
  cublasHandle_t handle;
  check(cublasCreate(&handle));
  record("cublas_half_tflops", gemm_tflops<__half, float>(handle, CUDA_R_16F, CUBLAS_COMPUTE_32F),
         "TFLOPS");
#if TARGET_ARCH >= 800
  record("cublas_tf32_tflops",
         gemm_tflops<float, float>(handle, CUDA_R_32F, CUBLAS_COMPUTE_32F_FAST_TF32), "TFLOPS");
#endif
  record("cublas_sgemm_tflops", gemm_tflops<float, float>(handle, CUDA_R_32F, CUBLAS_COMPUTE_32F),
         "TFLOPS");
  // A GPU for games would take seconds over the full size.
  const int side = attribute(cudaDevAttrSingleToDoublePrecisionPerfRatio) > 4 ? kSide / 2 : kSide;
  record("cublas_dgemm_tflops",
         gemm_tflops<double, double>(handle, CUDA_R_64F, CUBLAS_COMPUTE_64F, side), "TFLOPS");
  check(cublasDestroy(handle));
}

// Uniform floats from the default generator.
void random_numbers() {
  constexpr size_t kCount = 1 << 26;
  curandGenerator_t generator;
  check(curandCreateGenerator(&generator, CURAND_RNG_PSEUDO_DEFAULT));
  float* numbers = reinterpret_cast<float*>(arena());
  const double ns = median_ns([&] { check(curandGenerateUniform(generator, numbers, kCount)); });
  record("curand_per_ns", kCount / ns, "1/ns");
  check(curandDestroyGenerator(generator));
}

const Family family("libraries", {matrix_products, random_numbers});

}  // namespace
