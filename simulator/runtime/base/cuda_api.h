// The toolkit's declarations. Whichever of them the simulator defines, it exports.
#pragma once

#pragma GCC visibility push(default)
#include <cuda_runtime_api.h>
#pragma GCC visibility pop

// For entry points that the header of this toolkit may not declare.
#define WARPSIM_EXPORT extern "C" __attribute__((visibility("default")))

// For those whose parameters differ between CUDA 12 and 13: the label names the symbol, so that
// the header's declaration does not matter.
#define WARPSIM_EXPORT_AS(symbol, function, parameters)        \
  WARPSIM_EXPORT cudaError_t function parameters asm(#symbol); \
  cudaError_t function parameters
