// `divergent-barrier`: a barrier that the threads of a block do not all reach.
#pragma once

#include "machine/warp.h"

namespace warpsim {

// For a barrier that is about to release its threads.
void check_barrier(Block& block, unsigned number);

// For a path that would wait at its barrier for ever.
[[noreturn]] void stop_at_barrier(Warp& warp, const Path& path);

}  // namespace warpsim
