// cuBLAS's handles, settings and copies.
#include "libraries/blas.h"

#include <utility>
#include "report/fault_text.h"
#include "runtime/base/real_runtime.h"
#include "runtime/buffers/copies.h"
#include "runtime/host/entry.h"

namespace warpsim {
namespace {

Handles<cublasHandle_t, Blas>& handles() {
  static auto& handles =
      *new Handles<cublasHandle_t, Blas>("cuBLAS handle", cudaErrorInitializationError);
  return handles;
}

cublasStatus_t call(const char* name, const Body& body) {
  switch (library_call(name, body)) {
    case cudaSuccess:
      return CUBLAS_STATUS_SUCCESS;
    case cudaErrorInvalidValue:
      return CUBLAS_STATUS_INVALID_VALUE;
    case cudaErrorInitializationError:
      return CUBLAS_STATUS_NOT_INITIALIZED;
    case cudaErrorNotSupported:
      return CUBLAS_STATUS_NOT_SUPPORTED;
    case cudaErrorStreamCaptureUnsupported:
      return CUBLAS_STATUS_INTERNAL_ERROR;
    case cudaErrorInvalidPitchValue:
      return CUBLAS_STATUS_MAPPING_ERROR;
    default:
      return CUBLAS_STATUS_EXECUTION_FAILED;
  }
}

// With no stream, the host waits.
cublasStatus_t copy_matrix(const char* name, int rows, int columns, int size, const void* from,
                           int from_step, void* to, int to_step, cudaMemcpyKind kind,
                           std::optional<cudaStream_t> stream = {}) {
  return call(name, [&](Runtime& rt) {
    require(rows >= 0 && size > 0 && from_step > 0 && to_step > 0,
            "a size or a step is out of range");
    if (columns < 0) fail(cudaErrorInvalidPitchValue, "a count is negative");
    const auto bytes = [&](std::size_t elements) { return elements * size; };
    const Copy copy(rt, {to, bytes(to_step)}, {from, bytes(from_step)},
                    {bytes(rows), static_cast<std::size_t>(columns)}, kind);
    stream ? copy.run_async(*stream) : copy.run_sync();
  });
}

}  // namespace

WorkPtr Blas::submit(const std::vector<Matrix>& inputs, const std::vector<Matrix>& outputs,
                     std::function<void(const Work&)> action, const Effort& effort) const {
  if (device != this_thread().device) {
    fail(cudaErrorInvalidDevice,
         "the handle belongs to device " + std::to_string(device) + ", and device " +
             std::to_string(this_thread().device) + " is current",
         "Create a handle for each device, after cudaSetDevice.");
  }
  return submit_call(rt.streams, stream, inputs, outputs, std::move(action), effort);
}

cublasStatus_t blas_call(const char* name, cublasHandle_t handle,
                         const std::function<void(Blas&)>& body) {
  return call(name, [&](Runtime& rt) {
    Blas& blas = handles()[handle];
    rt.refuse_if_broken(this_thread().device);
    body(blas);
  });
}

void check_on_host(Memory& memory, const char* name, const void* pointer) {
  require(pointer != nullptr, "a scalar's pointer is null");
  const Buffer* buffer = memory.find(address_of(pointer));
  if (buffer == nullptr || (buffer->host_visible() && !buffer->freed)) return;
  fail(cudaErrorIllegalAddress,
       host_fault("invalid-pointer",
                  this_thread().call + (": " + std::string(name)) + " is in " + label(*buffer) +
                      ", and the host uses it",
                  "",
                  "Pass the address of a host variable, or call cublasSetPointerMode with "
                  "CUBLAS_POINTER_MODE_DEVICE."));
}

Scalar::Scalar(const Blas& blas, const char* name, const void* pointer, cudaDataType type) {
  if (blas.pointer_mode == CUBLAS_POINTER_MODE_DEVICE) {
    on_device = Matrix(blas.rt.memory, name, pointer, type, 1, 1, 1);
    return;
  }
  check_on_host(blas.rt.memory, name, pointer);
  value_ = load_value(pointer, type);
}

}  // namespace warpsim

using namespace warpsim;

// It allocates device memory, which a capture may forbid.
cublasStatus_t cublasCreate(cublasHandle_t* handle) {
  const cublasStatus_t status = call("cublasCreate", [&](Runtime& rt) {
    rt.captures.refuse_unsafe_call();
    pointee(handle) = handles().add(std::make_shared<Blas>(rt));
  });
  return status == CUBLAS_STATUS_INTERNAL_ERROR ? CUBLAS_STATUS_NOT_INITIALIZED : status;
}

// It frees device memory, and so waits for the device.
cublasStatus_t cublasDestroy(cublasHandle_t handle) {
  return call("cublasDestroy", [&](Runtime& rt) {
    handles().remove(handle);
    rt.streams.wait_for_device(this_thread().device);
  });
}

// Programs make one of these whether or not they go on to use cuBLASLt, which is refused.
WARPSIM_EXPORT cublasStatus_t cublasLtCreate(cublasHandle_t* handle) {
  return call(__func__,
              [&](Runtime& rt) { pointee(handle) = handles().add(std::make_shared<Blas>(rt)); });
}

WARPSIM_EXPORT cublasStatus_t cublasLtDestroy(cublasHandle_t handle) {
  return call(__func__, [&](Runtime&) { handles().remove(handle); });
}

cublasStatus_t cublasSetStream(cublasHandle_t handle, cudaStream_t stream) {
  return blas_call("cublasSetStream", handle, [&](Blas& blas) { blas.stream = stream; });
}

cublasStatus_t cublasGetStream(cublasHandle_t handle, cudaStream_t* stream) {
  return blas_call("cublasGetStream", handle, [&](Blas& blas) { pointee(stream) = blas.stream; });
}

cublasStatus_t cublasSetPointerMode(cublasHandle_t handle, cublasPointerMode_t mode) {
  return blas_call("cublasSetPointerMode", handle, [&](Blas& blas) {
    require(static_cast<unsigned>(mode) <= CUBLAS_POINTER_MODE_DEVICE, "there is no such mode");
    blas.pointer_mode = mode;
  });
}

cublasStatus_t cublasGetPointerMode(cublasHandle_t handle, cublasPointerMode_t* mode) {
  return blas_call("cublasGetPointerMode", handle,
                   [&](Blas& blas) { pointee(mode) = blas.pointer_mode; });
}

// A mode gives leave to be less exact, which the stand-ins do not take.
cublasStatus_t cublasSetMathMode(cublasHandle_t handle, cublasMath_t mode) {
  return blas_call(__func__, handle, [&](Blas& blas) { blas.math_mode = mode; });
}

cublasStatus_t cublasGetMathMode(cublasHandle_t handle, cublasMath_t* mode) {
  return blas_call(__func__, handle, [&](Blas& blas) { pointee(mode) = blas.math_mode; });
}

cublasStatus_t cublasSetWorkspace(cublasHandle_t handle, void* /*workspace*/, size_t /*bytes*/) {
  return blas_call("cublasSetWorkspace", handle, [](Blas&) {});
}

cublasStatus_t cublasGetVersion(cublasHandle_t /*handle*/, int* version) {
  return call("cublasGetVersion", [&](Runtime&) { pointee(version) = CUBLAS_VERSION; });
}

const char* cublasGetStatusName(cublasStatus_t status) {
  return WARPSIM_REAL(cublasGetStatusName)(status);
}
const char* cublasGetStatusString(cublasStatus_t status) {
  return WARPSIM_REAL(cublasGetStatusString)(status);
}

cublasStatus_t cublasSetVector(int n, int size, const void* from, int from_step, void* to,
                               int to_step) {
  return copy_matrix(__func__, 1, n, size, from, from_step, to, to_step, cudaMemcpyHostToDevice);
}

cublasStatus_t cublasGetVector(int n, int size, const void* from, int from_step, void* to,
                               int to_step) {
  return copy_matrix(__func__, 1, n, size, from, from_step, to, to_step, cudaMemcpyDeviceToHost);
}

cublasStatus_t cublasSetVectorAsync(int n, int size, const void* from, int from_step, void* to,
                                    int to_step, cudaStream_t stream) {
  return copy_matrix(__func__, 1, n, size, from, from_step, to, to_step, cudaMemcpyHostToDevice,
                     stream);
}

cublasStatus_t cublasGetVectorAsync(int n, int size, const void* from, int from_step, void* to,
                                    int to_step, cudaStream_t stream) {
  return copy_matrix(__func__, 1, n, size, from, from_step, to, to_step, cudaMemcpyDeviceToHost,
                     stream);
}

cublasStatus_t cublasSetMatrix(int rows, int columns, int size, const void* from, int from_step,
                               void* to, int to_step) {
  return copy_matrix(__func__, rows, columns, size, from, from_step, to, to_step,
                     cudaMemcpyHostToDevice);
}

cublasStatus_t cublasGetMatrix(int rows, int columns, int size, const void* from, int from_step,
                               void* to, int to_step) {
  return copy_matrix(__func__, rows, columns, size, from, from_step, to, to_step,
                     cudaMemcpyDeviceToHost);
}

cublasStatus_t cublasSetMatrixAsync(int rows, int columns, int size, const void* from,
                                    int from_step, void* to, int to_step, cudaStream_t stream) {
  return copy_matrix(__func__, rows, columns, size, from, from_step, to, to_step,
                     cudaMemcpyHostToDevice, stream);
}

cublasStatus_t cublasGetMatrixAsync(int rows, int columns, int size, const void* from,
                                    int from_step, void* to, int to_step, cudaStream_t stream) {
  return copy_matrix(__func__, rows, columns, size, from, from_step, to, to_step,
                     cudaMemcpyDeviceToHost, stream);
}
