// What a request costs the memory system, as Nsight Compute counts it.
#pragma once

#include "machine/request.h"
#include "observers/counters/tally.h"

namespace warpsim {

// `first` is false for the further parts of a request whose lanes reach several objects.
void count_request(MemoryTally& tally, const Request& request, bool first);
// For the lanes of a request to global memory that are ahead of their griddepcontrol.wait.
void count_early_lanes(const Request& request, LaneMask lanes);

}  // namespace warpsim
