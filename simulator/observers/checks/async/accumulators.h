// `missing-sync`: a wgmma's accumulator is used before wgmma.wait_group has covered it.
#pragma once

#include "observers/checks/watch.h"

namespace warpsim {

void mark_pending_sums(Watch& watch, const Warp& warp, const Instruction& wgmma);
// Before each instruction.
void check_pending_sums(Watch& watch, const Warp& warp, const Instruction& instruction,
                        LaneMask lanes);

}  // namespace warpsim
