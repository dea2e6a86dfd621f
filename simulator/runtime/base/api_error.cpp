#include "runtime/base/api_error.h"

#include <utility>

#include "report/fault_text.h"

namespace warpsim {

void fail(cudaError_t code, const std::string& reason, const std::string& remedy) {
  fail(code, host_fault("api-error", reason, "", remedy));
}

void fail(cudaError_t code, Fault fault) { throw ApiError{code, std::move(fault)}; }

void decline(cudaError_t code) { throw ApiError{code, std::nullopt}; }

void unsupported(const std::string& message, const std::string& remedy) {
  fail(cudaErrorNotSupported, host_fault("unsupported", message, "", remedy));
}

}  // namespace warpsim
