// Tells a thread that returned early from one that went round a barrier or a shuffle.
//
// Both have exited by the time the others stop waiting, and an early return is no fault. But a
// thread that has since stored or branched at a later point of the program did not return early.
#pragma once

#include <optional>

#include "observers/checks/watch.h"

namespace warpsim {

struct Bypass {
  LaneMask lanes;
  std::uint32_t place;  // that they went on to
};

// For a store or a conditional branch.
inline void note_step(Watch& watch, const Warp& warp, const Instruction& instruction,
                      LaneMask lanes) {
  WarpShadow& shadow = watch[warp];
  shadow.steps[shadow.step_count++ % shadow.steps.size()] = {warp.frame->function, &instruction,
                                                             lanes};
}

// Which of `exited`, lanes of `warp`, went round the instruction at `path`.
std::optional<Bypass> find_bypass(Watch& watch, const Warp& warp, LaneMask exited,
                                  const Path& path);

}  // namespace warpsim
