// What the runtime keeps for each thread of the host.
#pragma once

#include "runtime/base/cuda_api.h"

namespace warpsim {

struct Thread {
  int device = 0;
  cudaError_t last_error = cudaSuccess;
  cudaStream_t default_stream = cudaStreamLegacy;  // what a null stream means in this call
  cudaStreamCaptureMode capture_mode = cudaStreamCaptureModeGlobal;
  const char* call = "";  // the function of the API that is running
  bool inside = false;    // it holds the runtime's lock
  bool in_host_function = false;
};

inline Thread& this_thread() {
  thread_local Thread thread;
  return thread;
}

}  // namespace warpsim
