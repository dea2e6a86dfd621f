// What the stand-ins for cuBLAS share. They run on the CPU, in stream order.
#pragma once

#include "runtime/base/cuda_api.h"

#pragma GCC visibility push(default)
#include <cublas_v2.h>
#pragma GCC visibility pop

#include <functional>
#include <optional>
#include <vector>

#include "libraries/matrix.h"
#include "runtime/runtime.h"

namespace warpsim {

struct Blas {
  explicit Blas(Runtime& rt) : rt(rt) {}

  // Puts the running call on the handle's stream.
  WorkPtr submit(const std::vector<Matrix>& inputs, const std::vector<Matrix>& outputs,
                 std::function<void(const Work&)> action, const Effort& effort = {}) const;

  Runtime& rt;
  int device = this_thread().device;
  cudaStream_t stream = nullptr;
  cublasPointerMode_t pointer_mode = CUBLAS_POINTER_MODE_HOST;
  cublasMath_t math_mode = CUBLAS_DEFAULT_MATH;
};

// The frame around a call. `name` is the one that programs write, without the header's _v2.
cublasStatus_t blas_call(const char* name, cublasHandle_t handle,
                         const std::function<void(Blas&)>& body);

// Alpha or beta: on the host it is read at the call, on the device when the work runs.
class Scalar {
 public:
  Scalar(const Blas& blas, const char* name, const void* pointer, cudaDataType type);

  [[nodiscard]] double read(const Work& work) const {
    return value_ ? *value_ : on_device.read(work)[0];
  }
  [[nodiscard]] bool known_zero() const { return value_ == 0.0; }

  Matrix on_device;

 private:
  std::optional<double> value_;
};

// Fails unless a scalar's pointer is one that the host can follow.
void check_on_host(Memory& memory, const char* name, const void* pointer);

}  // namespace warpsim
