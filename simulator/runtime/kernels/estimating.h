// The runtime's part in estimating a launch.
#pragma once

#include "machine/launch.h"
#include "runtime/kernels/modules.h"
#include "runtime/work/work.h"

namespace warpsim {

// Before the launch runs: gives the journal its estimate or the reason for none, and `work` its
// duration. Returns true if only estimates are wanted, and the launch has been put off.
bool estimate_launch(Work& work, const LoadedKernel& kernel, const LaunchRequest& request);

}  // namespace warpsim
