// `invalid-launch`: a shape that the device or the kernel does not allow.
#pragma once

#include "machine/launch.h"
#include "runtime/kernels/modules.h"

namespace warpsim {

void check_block(const LoadedKernel& kernel, const LaunchRequest& request);
// Once the request knows how many of its blocks fit on the device.
void check_grid(const LoadedKernel& kernel, const LaunchRequest& request);
[[noreturn]] void refuse_launch(const Kernel& kernel, cudaError_t code, const std::string& problem,
                                const std::string& remedy);

}  // namespace warpsim
