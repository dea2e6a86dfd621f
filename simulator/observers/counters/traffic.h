// What a request costs the memory system, as Nsight Compute counts it.
#pragma once

#include "machine/request.h"
#include "observers/counters/tally.h"

namespace warpsim {

void count_request(MemoryTally& tally, const Request& request);

}  // namespace warpsim
