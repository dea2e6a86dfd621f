// `divergent-barrier`: a barrier that the threads of a block do not all reach.
#pragma once

#include "observers/checks/watch.h"

namespace warpsim {

// For a barrier that is about to release its threads.
void check_barrier(Watch& watch, const Block& block, unsigned number);

// For a path that would wait at its barrier for ever.
void report_wait_at_barrier(Watch& watch, const Warp& warp, const Path& path);

}  // namespace warpsim
