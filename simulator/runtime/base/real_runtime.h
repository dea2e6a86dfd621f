// NVIDIA's libraries, which the program loads beside the simulator. Only what needs no GPU is used.
#pragma once

#include <dlfcn.h>

#include "runtime/base/cuda_api.h"

// NVIDIA's own version of a function that the simulator defines too.
#define WARPSIM_REAL(name) reinterpret_cast<decltype(&name)>(dlsym(RTLD_NEXT, #name))

namespace warpsim {

// Of the toolkit that built the program, such as 12090. It decides the shape of some calls.
int program_runtime_version();
inline bool built_with_cuda_12() { return program_runtime_version() < 13000; }

const char* error_name(cudaError_t code);
const char* error_text(cudaError_t code);

}  // namespace warpsim
