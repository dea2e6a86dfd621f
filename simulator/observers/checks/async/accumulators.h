// `missing-sync`: a wgmma's accumulator is used before wgmma.wait_group has covered it.
#pragma once

#include "machine/warp.h"

namespace warpsim {

inline bool has_pending_sums(const Warp& warp) {
  return warp.shadow.async.started > warp.shadow.async.completed;
}

void mark_pending_sums(Warp& warp, const Instruction& wgmma);
// Before each instruction, while has_pending_sums().
void check_pending_sums(Warp& warp, const Instruction& instruction, LaneMask lanes);

}  // namespace warpsim
