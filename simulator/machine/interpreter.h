// Runs one warp.
#pragma once

#include "machine/warp.h"

namespace warpsim {

// Until none of its paths is ready. Returns whether any was.
bool run_warp(Warp& warp);

}  // namespace warpsim
