// The cluster that a launch gets, from its attribute and its kernel, and whether it may have it.
#pragma once

#include <optional>

#include "runtime/kernels/kernel_task.h"

namespace warpsim {

// Nothing when neither names one. Fails with `invalid-launch` as a GPU would.
std::optional<Extent> cluster_of(const LoadedKernel& kernel, const LaunchShape& shape);
// The most blocks that the device gives the kernel in a cluster, whatever the kernel declares.
unsigned largest_cluster(const LoadedKernel& kernel);

}  // namespace warpsim
