// Follows which threads have waited for the kernel before theirs, with griddepcontrol.wait. The
// runtime compares what the others touch with that kernel's footprint.
#pragma once

#include "observers/checks/race/ordering.h"
#include "observers/checks/watch.h"

namespace warpsim {

void note_dependency_wait(Watch& watch, const Warp& warp, LaneMask lanes,
                          const HappensBefore& order);
// The `lanes` that have not waited, and do not come after a thread of their cluster that has.
LaneMask ahead_of_wait(Watch& watch, const Warp& warp, LaneMask lanes, const HappensBefore& order);

}  // namespace warpsim
