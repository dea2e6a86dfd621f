// Calls and returns.
#pragma once

#include <vector>

#include "machine/warp.h"

namespace warpsim {

// A frame for `lanes` of the warp, called from the one that is running (null for the kernel's).
Frame& enter(Warp& warp, const Function& function, LaneMask lanes, const Instruction* call);

// These take `path` at its call, return or exit, and add what follows to Warp::paths.
void call(Warp& warp, const Path& path);
void return_from(Warp& warp, const Path& path);
void exit_threads(Warp& warp, const Path& path);

// Gives up the frames of a path that will not run again.
void leave_all_frames(const Path& path);

}  // namespace warpsim
