#include "runtime/base/real_runtime.h"

namespace warpsim {

int program_runtime_version() {
  static const int version = [] {
    int answer = CUDART_VERSION;
    if (auto* ask = WARPSIM_REAL(cudaRuntimeGetVersion)) ask(&answer);
    return answer;
  }();
  return version;
}

const char* error_name(cudaError_t code) {
  auto* ask = WARPSIM_REAL(cudaGetErrorName);
  return ask != nullptr ? ask(code) : "cudaError";
}

const char* error_text(cudaError_t code) {
  auto* ask = WARPSIM_REAL(cudaGetErrorString);
  return ask != nullptr ? ask(code) : "unrecognized error code";
}

}  // namespace warpsim
