// cuBLAS levels 2 and 3: each call's arguments, put as products.
#include "libraries/blas_products.h"
#include "report/fault_text.h"
#include "runtime/buffers/regions.h"

using namespace warpsim;

namespace {

using Op = cublasOperation_t;
using Stride = long long;

struct Gemm {
  int m, n, k;
  Operand a, b, c;
  Factors factors;
};

Operand moved_to(Operand operand, const void* data) {
  operand.data = data;
  return operand;
}

void gemm(const Blas& blas, const Gemm& g, int count = 1, Stride stride_a = 0, Stride stride_b = 0,
          Stride stride_c = 0) {
  require(count >= 0, "the batch's size is negative");
  check_product(g.m, g.n, g.k, g.a, g.b, g.c);
  require(g.factors.beta != nullptr, "a scalar's pointer is null");
  std::vector<Product> products;
  for (int i = 0; i < count; ++i) {
    const auto nth = [&](const Operand& first, Stride stride) {
      return moved_to(first, pointer_to(address_of(first.data) + i * stride * size_of(first.type)));
    };
    products.push_back(product_of(blas.rt.memory, g.m, g.n, g.k, nth(g.a, stride_a),
                                  nth(g.b, stride_b), nth(g.c, stride_c)));
  }
  submit_products(blas, products, g.factors);
}

// The operands are arrays of pointers in device memory, which earlier work may have yet to fill.
void gemm_by_pointers(const Blas& blas, const Gemm& g, int count) {
  require(count >= 0, "the batch's size is negative");
  check_product(g.m, g.n, g.k, g.a, g.b, g.c);
  Runtime& rt = blas.rt;
  if (!rt.queue.run_early(rt.streams.predecessors(rt.streams[blas.stream]))) {
    unsupported("the simulator cannot run a batch by pointers behind a host function",
                "Synchronise first.");
  }
  const Shape shape{count * sizeof(void*)};
  const auto pointers_of = [&](const Operand& operand) {
    const Region array = device_region(rt, {operand.data}, shape, "the batch's array of pointers");
    std::vector<const void*> pointers(count);
    if (count > 0) copy({address_of(pointers.data()), 0, 0, nullptr}, array, shape);
    return pointers;
  };
  const auto a = pointers_of(g.a);
  const auto b = pointers_of(g.b);
  const auto c = pointers_of(g.c);
  std::vector<Product> products(count);
  for (int i = 0; i < count; ++i) {
    products[i] = product_of(blas.rt.memory, g.m, g.n, g.k, moved_to(g.a, a[i]),
                             moved_to(g.b, b[i]), moved_to(g.c, c[i]));
  }
  submit_products(blas, products, g.factors);
}

// To a product, a vector with a step is a matrix of one row or one column alike.
Matrix vector_of(const Blas& blas, const char* name, const Operand& vector, int length) {
  if (vector.leading == 0) {
    blas.rt.report_here(host_fault(
        "misuse", this_thread().call + (": the step of " + std::string(name)) + " is 0",
        "cuBLAS lets it pass, though its manual forbids it", "The step between neighbours is 1."));
  }
  return {blas.rt.memory, name, vector.data, vector.type, 1, length, vector.leading};
}

void gemv(const Blas& blas, int m, int n, const Operand& a, const Operand& x, const Operand& y,
          const Factors& factors) {
  if (a.transposed()) std::swap(m, n);
  const Matrix matrix = a.stored(blas.rt.memory, "A", m, n);
  if (m == 0 || n == 0) return;
  submit_products(blas,
                  {{m, 1, n, matrix, vector_of(blas, "x", x, n), vector_of(blas, "y", y, m),
                    a.transposed(), false}},
                  factors);
}

void ger(const Blas& blas, int m, int n, const Operand& x, const Operand& y, const Operand& a,
         const void* alpha) {
  require(x.leading != 0 && y.leading != 0, "a vector's step is 0");
  submit_products(blas,
                  {{m, n, 1, vector_of(blas, "x", x, m), vector_of(blas, "y", y, n),
                    a.stored(blas.rt.memory, "A", m, n), false, false}},
                  {alpha, nullptr, a.type});
}

std::optional<cudaDataType> type_of_sums(cublasComputeType_t compute) {
  switch (compute) {
    case CUBLAS_COMPUTE_16F:
    case CUBLAS_COMPUTE_16F_PEDANTIC:
      return CUDA_R_16F;
    case CUBLAS_COMPUTE_64F:
    case CUBLAS_COMPUTE_64F_PEDANTIC:
      return CUDA_R_64F;
    case CUBLAS_COMPUTE_32I:
    case CUBLAS_COMPUTE_32I_PEDANTIC:
      return CUDA_R_32I;
    default:  // the rest are ways to compute fp32, and newer toolkits add more
      return compute >= CUBLAS_COMPUTE_32F ? std::optional(CUDA_R_32F) : std::nullopt;
  }
}

// The type of alpha and beta, if cuBLAS has that mix of types.
cudaDataType scale_type(cublasComputeType_t compute, cudaDataType a, cudaDataType b,
                        cudaDataType c) {
  const std::optional<cudaDataType> sums = type_of_sums(compute);
  const cudaDataType scale = sums.value_or(CUDA_R_32F);
  const bool widened = size_of(a) == 2 && scale == CUDA_R_32F;
  if (!sums || a != b || (a != scale && !widened) || (c != a && c != scale)) {
    fail(cudaErrorNotSupported, "cuBLAS has no product for that mix of types",
         "A and B share a type. C has their type or the compute type.");
  }
  return scale;
}

}  // namespace

// clang-format off
#define DEFINE(name, parameters, ...)                                  \
  cublasStatus_t name parameters {                                     \
    return blas_call(#name, handle, [&](Blas& blas) { __VA_ARGS__; }); \
  }

#define SHAPE cublasHandle_t handle, Op op_a, Op op_b, int m, int n, int k
#define GEMM(type_a, type_b, type_c, scale) \
  {m, n, k, {a, type_a, lda, op_a}, {b, type_b, ldb, op_b}, {c, type_c, ldc}, {alpha, beta, scale}}

#define PRODUCTS(P, Real, type)                                                                   \
  DEFINE(cublas##P##gemm,                                                                         \
         (SHAPE, const Real* alpha, const Real* a, int lda, const Real* b, int ldb,               \
          const Real* beta, Real* c, int ldc),                                                    \
         gemm(blas, GEMM(type, type, type, type)))                                                \
  DEFINE(cublas##P##gemmStridedBatched,                                                           \
         (SHAPE, const Real* alpha, const Real* a, int lda, Stride stride_a, const Real* b,       \
          int ldb, Stride stride_b, const Real* beta, Real* c, int ldc, Stride stride_c,          \
          int count),                                                                             \
         gemm(blas, GEMM(type, type, type, type), count, stride_a, stride_b, stride_c))           \
  DEFINE(cublas##P##gemmBatched,                                                                  \
         (SHAPE, const Real* alpha, const Real* const a[], int lda, const Real* const b[],        \
          int ldb, const Real* beta, Real* const c[], int ldc, int count),                        \
         gemm_by_pointers(blas, GEMM(type, type, type, type), count))

#define OTHERS(P, Real, type)                                                                     \
  DEFINE(cublas##P##gemv,                                                                         \
         (cublasHandle_t handle, Op op, int m, int n, const Real* alpha, const Real* a, int lda,  \
          const Real* x, int incx, const Real* beta, Real* y, int incy),                          \
         gemv(blas, m, n, {a, type, lda, op}, {x, type, incx}, {y, type, incy},                   \
              {alpha, beta, type}))                                                               \
  DEFINE(cublas##P##ger,                                                                          \
         (cublasHandle_t handle, int m, int n, const Real* alpha, const Real* x, int incx,        \
          const Real* y, int incy, Real* a, int lda),                                             \
         ger(blas, m, n, {x, type, incx}, {y, type, incy}, {a, type, lda}, alpha))                \
  DEFINE(cublas##P##geam,                                                                         \
         (cublasHandle_t handle, Op op_a, Op op_b, int m, int n, const Real* alpha,               \
          const Real* a, int lda, const Real* beta, const Real* b, int ldb, Real* c, int ldc),    \
         submit_sum(blas, m, n, {a, type, lda, op_a}, {b, type, ldb, op_b}, {c, type, ldc},       \
                    {alpha, beta, type}))

PRODUCTS(H, __half, CUDA_R_16F)
PRODUCTS(S, float, CUDA_R_32F)
PRODUCTS(D, double, CUDA_R_64F)
OTHERS(S, float, CUDA_R_32F)
OTHERS(D, double, CUDA_R_64F)

DEFINE(cublasSgemmEx,
       (SHAPE, const float* alpha, const void* a, cudaDataType type_a, int lda, const void* b,
        cudaDataType type_b, int ldb, const float* beta, void* c, cudaDataType type_c, int ldc),
       const cudaDataType scale = scale_type(CUBLAS_COMPUTE_32F, type_a, type_b, type_c);
       gemm(blas, GEMM(type_a, type_b, type_c, scale)))
DEFINE(cublasGemmEx,
       (SHAPE, const void* alpha, const void* a, cudaDataType type_a, int lda, const void* b,
        cudaDataType type_b, int ldb, const void* beta, void* c, cudaDataType type_c, int ldc,
        cublasComputeType_t compute, cublasGemmAlgo_t),
       const cudaDataType scale = scale_type(compute, type_a, type_b, type_c);
       gemm(blas, GEMM(type_a, type_b, type_c, scale)))
DEFINE(cublasGemmStridedBatchedEx,
       (SHAPE, const void* alpha, const void* a, cudaDataType type_a, int lda, Stride stride_a,
        const void* b, cudaDataType type_b, int ldb, Stride stride_b, const void* beta, void* c,
        cudaDataType type_c, int ldc, Stride stride_c, int count, cublasComputeType_t compute,
        cublasGemmAlgo_t),
       const cudaDataType scale = scale_type(compute, type_a, type_b, type_c);
       gemm(blas, GEMM(type_a, type_b, type_c, scale), count, stride_a, stride_b, stride_c))
// clang-format on

#undef DEFINE
