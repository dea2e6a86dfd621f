// cuBLAS, at the corners of its arguments.
#pragma once

#include "asking.cuh"

namespace blas_calls {

static float *x, *y, *z;
static unsigned bits(float f) {
  unsigned u;
  memcpy(&u, &f, 4);
  return f != f ? 0x7fffffffu : u;
}
static void set(float* p, std::vector<float> v) {
  v.resize(256, 1);
  cudaMemcpy(p, v.data(), 1024, cudaMemcpyHostToDevice);
}
static void show(const char* label, const float* p, int n = 4) {
  float h[8];
  cudaMemcpy(h, p, 4 * n, cudaMemcpyDeviceToHost);
  printf("%s.values", label);
  for (int i = 0; i < n; ++i) printf(" %08x", bits(h[i]));
  printf("\n");
}

void ask() {
  cublasHandle_t h;
  cublasCreate(&h);
  cudaMalloc(&x, 1024);
  cudaMalloc(&y, 1024);
  cudaMalloc(&z, 1024);
  const float zero = 0, one = 1, two = 2;
  float r;
  int at;
  const auto N = CUBLAS_OP_N, T = CUBLAS_OP_T;
  set(x, {NAN, INFINITY, 3, 4});
  set(y, {1, 2, 3, 4});
  set(z, {});
  STATUS("axpy.alpha_zero", cublasSaxpy(h, 4, &zero, x, 1, y, 1));
  show("axpy.alpha_zero", y);
  STATUS("scal.alpha_zero", cublasSscal(h, 4, &zero, x, 1));
  show("scal.alpha_zero", x);
  set(x, {1, 2, 3, 4});
  set(y, {10, 20, 30, 40});
  STATUS("axpy.incx_zero", cublasSaxpy(h, 4, &two, x + 1, 0, y, 1));
  show("axpy.incx_zero", y);
  STATUS("axpy.incx_negative", cublasSaxpy(h, 4, &two, x, -1, y, 1));
  show("axpy.incx_negative", y);
  STATUS("axpy.n_negative", cublasSaxpy(h, -1, &two, x, 1, y, 1));
  STATUS("copy.incx_zero", cublasScopy(h, 4, x + 2, 0, y, 1));
  show("copy.incx_zero", y);
  r = -1;
  STATUS("dot.incy_zero", cublasSdot(h, 4, x, 1, x + 1, 0, &r));
  VALUE("dot.incy_zero.value", r);
  r = -1;
  STATUS("dot.n_zero", cublasSdot(h, 0, x, 1, x, 1, &r));
  VALUE("dot.n_zero.value", r);
  r = -1;
  STATUS("nrm2.incx_negative", cublasSnrm2(h, 2, x + 2, -1, &r));
  VALUE("nrm2.incx_negative.value", r);
  r = -1;
  STATUS("asum.incx_zero", cublasSasum(h, 4, x, 0, &r));
  VALUE("asum.incx_zero.value", r);
  set(x, {1, NAN, 5, -5});
  cublasIsamax(h, 4, x, 1, &at);
  VALUE("amax.nan_inside", at);
  cublasIsamin(h, 4, x, 1, &at);
  VALUE("amin.nan_inside", at);
  set(x, {NAN, 1, 5, -5});
  cublasIsamax(h, 4, x, 1, &at);
  VALUE("amax.nan_first", at);
  cublasIsamin(h, 4, x, 1, &at);
  VALUE("amin.nan_first", at);
  set(x, {NAN, INFINITY});
  cublasSnrm2(h, 2, x, 1, &r);
  printf("nrm2.nan_and_inf %08x\n", bits(r));
  set(x, {3e38f, 3e38f});
  set(y, {2, -2});
  cublasSdot(h, 2, x, 1, y, 1, &r);
  VALUE("dot.overflow_is_finite", std::isfinite(r));
  set(x, {NAN, 1, 1, 1});
  set(y, {1, 2, 3, 4});
  set(z, {1, 2, 3, 4});
  STATUS("gemm.alpha_zero", cublasSgemm(h, N, N, 2, 2, 2, &zero, x, 2, y, 2, &two, z, 2));
  show("gemm.alpha_zero", z);
  STATUS("gemm.k_zero", cublasSgemm(h, N, N, 2, 2, 0, &one, x, 2, y, 1, &two, z, 2));
  show("gemm.k_zero", z);
  STATUS("gemm.k_zero_ldb_zero", cublasSgemm(h, N, N, 2, 2, 0, &one, x, 2, y, 0, &two, z, 2));
  STATUS("gemm.m_zero_lda_zero", cublasSgemm(h, N, N, 0, 2, 2, &one, x, 0, y, 2, &one, z, 0));
  STATUS("gemm.n_zero_lda_small", cublasSgemm(h, N, N, 4, 0, 2, &one, x, 1, y, 2, &one, z, 4));
  STATUS("gemm.one_column_ld_small", cublasSgemm(h, N, N, 4, 1, 2, &one, y, 4, y, 1, &one, z, 1));
  STATUS("gemm.op_conjg",
         cublasSgemm(h, CUBLAS_OP_CONJG, N, 2, 2, 2, &one, y, 2, y, 2, &one, z, 2));
  STATUS("strided.count_zero_lda_small",
         cublasSgemmStridedBatched(h, N, N, 4, 4, 4, &one, x, 1, 16, y, 4, 16, &one, z, 4, 16, 0));
  STATUS("strided.count_zero_m_negative",
         cublasSgemmStridedBatched(h, N, N, -4, 4, 4, &one, x, 4, 16, y, 4, 16, &one, z, 4, 16, 0));
  STATUS("strided.stride_c_zero",
         cublasSgemmStridedBatched(h, N, N, 2, 2, 2, &one, y, 2, 4, y, 2, 4, &one, z, 2, 0, 3));
  set(z, {1, 2, 3, 4});
  STATUS("gemv.n_zero", cublasSgemv(h, N, 4, 0, &one, y, 4, y, 1, &two, z, 1));
  show("gemv.n_zero", z);
  STATUS("gemv.incx_zero", cublasSgemv(h, N, 2, 2, &one, y, 2, y, 0, &one, z, 1));
  STATUS("gemv.m_zero_incx_zero", cublasSgemv(h, N, 0, 2, &one, y, 1, y, 0, &one, z, 1));
  set(z, {1, 2, 3, 4});
  STATUS("ger.alpha_zero", cublasSger(h, 2, 2, &zero, x, 1, y, 1, z, 2));
  show("ger.alpha_zero", z);
  STATUS("geam.in_place_other_ld", cublasSgeam(h, N, N, 2, 2, &one, z, 4, &one, y, 2, z, 2));
  STATUS("geam.beta_zero_b_is_c_transposed",
         cublasSgeam(h, T, T, 2, 2, &one, y, 2, &zero, z, 2, z, 2));
  STATUS("geam.beta_zero_ldb_small", cublasSgeam(h, T, N, 4, 2, &one, y, 2, &zero, y, 2, z, 4));
  const auto ex = [&](cudaDataType a, cudaDataType c, cublasComputeType_t compute) {
    static const double scale[2] = {0, 0};
    return cublasGemmEx(h, N, N, 4, 4, 4, scale, y, a, 4, y, a, 4, scale, z, c, 4, compute,
                        CUBLAS_GEMM_DEFAULT);
  };
  STATUS("ex.f32_compute_32i", ex(CUDA_R_32F, CUDA_R_32F, CUBLAS_COMPUTE_32I));
  STATUS("ex.f32_compute_64f", ex(CUDA_R_32F, CUDA_R_32F, CUBLAS_COMPUTE_64F));
  STATUS("ex.f32_compute_unknown", ex(CUDA_R_32F, CUDA_R_32F, (cublasComputeType_t)5));
  STATUS("ex.f16_fast_tf32", ex(CUDA_R_16F, CUDA_R_32F, CUBLAS_COMPUTE_32F_FAST_TF32));
  STATUS("ex.f16_fast_16f", ex(CUDA_R_16F, CUDA_R_16F, CUBLAS_COMPUTE_32F_FAST_16F));
  STATUS("ex.bf16_fast_16f", ex(CUDA_R_16BF, CUDA_R_32F, CUBLAS_COMPUTE_32F_FAST_16F));
  STATUS("ex.f16_to_f32_compute_16f", ex(CUDA_R_16F, CUDA_R_32F, CUBLAS_COMPUTE_16F));
  {  // fp16 sums that pass 65504 on the way to 0, with alpha small
    const int n = 64;
    std::vector<__half> a(n * n, __float2half(64)), c(n * n);
    __half *da, *dc;
    cudaMalloc(&da, 2 * n * n);
    cudaMalloc(&dc, 2 * n * n);
    cudaMemcpy(da, a.data(), 2 * n * n, cudaMemcpyHostToDevice);
    const __half alpha = __float2half(1.0f / 64), beta = __float2half(0);
    STATUS("hgemm.sum_overflows",
           cublasHgemm(h, N, N, n, n, n, &alpha, da, n, da, n, &beta, dc, n));
    cudaMemcpy(c.data(), dc, 2 * n * n, cudaMemcpyDeviceToHost);
    printf("hgemm.sum_overflows.value %08x\n", bits(__half2float(c[0])));
    cudaFree(da);
    cudaFree(dc);
  }
  float host[64] = {};
  STATUS("set_matrix.ld_small", cublasSetMatrix(4, 4, 4, host, 2, z, 4));
  STATUS("set_vector.n_zero", cublasSetVector(0, 4, host, 1, z, 1));
  STATUS("set_vector.n_negative", cublasSetVector(-1, 4, host, 1, z, 1));
  STATUS("set_vector.inc_zero", cublasSetVector(4, 4, host, 0, z, 1));
  STATUS("pointer_mode.unknown", cublasSetPointerMode(h, (cublasPointerMode_t)7));
  cublasSetPointerMode(h, CUBLAS_POINTER_MODE_HOST);
  STATUS("math_mode.unknown", cublasSetMathMode(h, (cublasMath_t)15));
  cublasSetMathMode(h, CUBLAS_DEFAULT_MATH);
  STATUS("workspace.misaligned", cublasSetWorkspace(h, x + 1, 256));
  STATUS("null_handle", cublasSscal(nullptr, 4, &one, x, 1));
  cudaGetLastError();
  STATUS("sync", cudaDeviceSynchronize());
  cublasDestroy(h);
  cudaFree(x);
  cudaFree(y);
  cudaFree(z);
}

}  // namespace blas_calls
