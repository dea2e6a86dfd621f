// Follows which threads have waited for the kernel before theirs, with griddepcontrol.wait. The
// runtime compares what the others touch with that kernel's footprint.
#pragma once

#include "machine/warp.h"
#include "observers/checks/race/ordering.h"

namespace warpsim {

void note_dependency_wait(Warp& warp, LaneMask lanes, const HappensBefore& order);
// The `lanes` that have not waited, and do not come after a thread of their cluster that has.
LaneMask ahead_of_wait(Warp& warp, LaneMask lanes, const HappensBefore& order);

}  // namespace warpsim
