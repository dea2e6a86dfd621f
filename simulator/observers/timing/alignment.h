#pragma once

#include "observers/timing/code.h"
#include "observers/timing/trace.h"

namespace warpsim::timing {

// Finds the warp's path through the machine code, and gives the instructions on it their events.
void align(WarpTrace& trace, Code& code);

}  // namespace warpsim::timing
