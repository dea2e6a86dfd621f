// Finds the loops that repeat themselves, so that other threads get their turn and a hang ends.
#pragma once

#include <vector>

#include "machine/warp.h"

namespace warpsim {

// For a path at a loop's latch: whether it goes on, or lets other threads run first.
Path::State judge_trip(Warp& warp, const Path& path);

// No thread of `blocks` can run. `more` says that other blocks wait for room to start.
[[noreturn]] void stop_stuck(const std::vector<Block*>& blocks, bool more);

}  // namespace warpsim
