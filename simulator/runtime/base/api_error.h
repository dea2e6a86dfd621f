// How a call of the runtime API fails.
#pragma once

#include <optional>
#include <string>

#include "runtime/base/cuda_api.h"
#include "warpsim/warpsim.h"

namespace warpsim {

// Thrown by the body of a call. The fault is reported at the line of the call.
struct ApiError {
  cudaError_t code;
  std::optional<Fault> fault;
};

// An `api-error`. The reason completes "cudaEventRecord failed: ".
[[noreturn]] void fail(cudaError_t code, const std::string& reason, const std::string& remedy = "");
[[noreturn]] void fail(cudaError_t code, Fault fault);
// An error that right programs provoke on purpose: no fault.
[[noreturn]] void decline(cudaError_t code);
// A gap in the simulator. Outside a recording, it ends the program.
[[noreturn]] void unsupported(const std::string& message, const std::string& remedy);

inline void require(bool holds, const char* reason) {
  if (!holds) fail(cudaErrorInvalidValue, reason);
}

inline void require_known(cudaFuncCache config) {
  require(static_cast<unsigned>(config) <= cudaFuncCachePreferEqual,
          "there is no such cudaFuncCache");
}

// What a pointer argument points to.
template <class T>
T& pointee(T* pointer) {
  if (pointer == nullptr) {
    fail(cudaErrorInvalidValue, "a pointer argument is null",
         "To receive a result, pass the address of a variable, as in cudaMalloc(&p, bytes).");
  }
  return *pointer;
}

}  // namespace warpsim
