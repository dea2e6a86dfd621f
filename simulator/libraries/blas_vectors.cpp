// cuBLAS level 1, in single and double precision.
#include <algorithm>
#include <cmath>
#include <numeric>

#include "libraries/blas.h"

using namespace warpsim;

namespace {

struct Vectors {
  [[nodiscard]] Matrix x() const { return {memory, "x", x_data, type, 1, n, x_step}; }
  [[nodiscard]] Matrix y() const { return {memory, "y", y_data, type, 1, n, y_step}; }

  Memory& memory;
  cudaDataType type;
  int n;
  const void* x_data;
  int x_step;
  const void* y_data = nullptr;
  int y_step = 0;
};

// The functions of one vector take it for empty unless its step is positive.
Matrix lone(const Vectors& v) { return v.x_step > 0 ? v.x() : Matrix(); }

void axpy(const Blas& blas, const Vectors& v, const void* alpha_pointer) {
  const Scalar alpha(blas, "alpha", alpha_pointer, v.type);
  blas.submit({v.x(), alpha.on_device}, {v.y()}, [alpha, x = v.x(), y = v.y()](const Work& work) {
    const double factor = alpha.read(work);
    if (factor == 0) return;
    const Values addends = x.read(work);
    Values sums = y.read(work);
    for (std::size_t i = 0; i < sums.size(); ++i) sums[i] += factor * addends[i];
    y.write(sums);
  });
}

void scal(const Blas& blas, const Vectors& v, const void* alpha_pointer) {
  const Scalar alpha(blas, "alpha", alpha_pointer, v.type);
  blas.submit({alpha.on_device}, {lone(v)}, [alpha, x = lone(v)](const Work& work) {
    const double factor = alpha.read(work);
    Values values = x.read(work);
    for (double& value : values) value *= factor;
    x.write(values);
  });
}

void copy_vector(const Blas& blas, const Vectors& v) {
  blas.submit({v.x()}, {v.y()},
              [x = v.x(), y = v.y()](const Work& work) { y.write(x.read(work)); });
}

void swap_vectors(const Blas& blas, const Vectors& v) {
  blas.submit({}, {v.x(), v.y()}, [x = v.x(), y = v.y()](const Work& work) {
    const Values old_y = y.read(work);
    y.write(x.read(work));
    x.write(old_y);
  });
}

using Reduction = double (*)(const Values& x, const Values& y, cudaDataType type);

double dot(const Values& x, const Values& y, cudaDataType type) {
  return std::inner_product(x.begin(), x.end(), y.begin(), 0.0, std::plus<>(),
                            [&](double a, double b) { return within_range(a * b, type); });
}

double norm(const Values& x, const Values& /*y*/, cudaDataType /*type*/) {
  return std::accumulate(x.begin(), x.end(), 0.0,
                         [](double a, double b) { return std::hypot(a, b); });
}

double absolute_sum(const Values& x, const Values& /*y*/, cudaDataType /*type*/) {
  return std::accumulate(x.begin(), x.end(), 0.0,
                         [](double a, double b) { return a + std::abs(b); });
}

// Positions count from 1, as in Fortran. NaNs are passed over.
template <int kSign>
double extreme_position(const Values& x, const Values& /*y*/, cudaDataType /*type*/) {
  const auto less = [](double a, double b) {
    return std::isnan(a) ? !std::isnan(b) : kSign * std::abs(a) < kSign * std::abs(b);
  };
  return x.empty()
             ? 0
             : static_cast<double>(std::max_element(x.begin(), x.end(), less) - x.begin() + 1);
}

// A result on the host makes the host wait.
void reduce(const Blas& blas, const Matrix& x, const Matrix& y, Reduction reduction, void* result,
            cudaDataType type) {
  if (blas.pointer_mode == CUBLAS_POINTER_MODE_DEVICE) {
    const Matrix out(blas.rt.memory, "the result", result, type, 1, 1, 1);
    blas.submit({x, y}, {out}, [=](const Work& work) {
      out.write({reduction(x.read(work), y.read(work), x.type())});
    });
    return;
  }
  check_on_host(blas.rt.memory, "the result", result);
  Streams& streams = blas.rt.streams;
  refuse_wait_in_capture(streams[blas.stream]);
  streams.wait_for(blas.submit({x, y}, {}, [=](const Work& work) {
    store_value(result, type, reduction(x.read(work), y.read(work), x.type()));
  }));
}

}  // namespace

// clang-format off
#define DEFINE(name, parameters, ...)                                           \
  cublasStatus_t name##_v2 parameters {                                         \
    return blas_call(#name, handle, [&](Blas& blas) { __VA_ARGS__; });          \
  }

#define LEVEL_1(P, p, Real, type)                                                                \
  DEFINE(cublas##P##axpy,                                                                        \
         (cublasHandle_t handle, int n, const Real* alpha, const Real* x, int incx, Real* y,     \
          int incy),                                                                             \
         axpy(blas, {blas.rt.memory, type, n, x, incx, y, incy}, alpha))                                         \
  DEFINE(cublas##P##scal, (cublasHandle_t handle, int n, const Real* alpha, Real* x, int incx),  \
         scal(blas, {blas.rt.memory, type, n, x, incx}, alpha))                                                  \
  DEFINE(cublas##P##copy,                                                                        \
         (cublasHandle_t handle, int n, const Real* x, int incx, Real* y, int incy),             \
         copy_vector(blas, {blas.rt.memory, type, n, x, incx, y, incy}))                                         \
  DEFINE(cublas##P##swap, (cublasHandle_t handle, int n, Real* x, int incx, Real* y, int incy),  \
         swap_vectors(blas, {blas.rt.memory, type, n, x, incx, y, incy}))                                        \
  DEFINE(cublas##P##dot,                                                                         \
         (cublasHandle_t handle, int n, const Real* x, int incx, const Real* y, int incy,        \
          Real* result),                                                                         \
         const Vectors v{blas.rt.memory, type, n, x, incx, y, incy};                                             \
         reduce(blas, v.x(), v.y(), dot, result, type))                                          \
  DEFINE(cublas##P##nrm2, (cublasHandle_t handle, int n, const Real* x, int incx, Real* result), \
         reduce(blas, lone({blas.rt.memory, type, n, x, incx}), {}, norm, result, type))                         \
  DEFINE(cublas##P##asum, (cublasHandle_t handle, int n, const Real* x, int incx, Real* result), \
         reduce(blas, lone({blas.rt.memory, type, n, x, incx}), {}, absolute_sum, result, type))                 \
  DEFINE(cublasI##p##amax, (cublasHandle_t handle, int n, const Real* x, int incx, int* result), \
         reduce(blas, lone({blas.rt.memory, type, n, x, incx}), {}, extreme_position<1>, result, CUDA_R_32I))    \
  DEFINE(cublasI##p##amin, (cublasHandle_t handle, int n, const Real* x, int incx, int* result), \
         reduce(blas, lone({blas.rt.memory, type, n, x, incx}), {}, extreme_position<-1>, result, CUDA_R_32I))

LEVEL_1(S, s, float, CUDA_R_32F)
LEVEL_1(D, d, double, CUDA_R_64F)
// clang-format on
