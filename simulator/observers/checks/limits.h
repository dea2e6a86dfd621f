// Where a launch ends because the simulator cannot go on: `limit` and `unsupported`.
#pragma once

#include <string>

#include "machine/grid.h"

namespace warpsim {

void review_budget(Warp& warp, const Instruction& instruction, LaneMask lanes);

// Called wherever a launch can go on without end: at each loop, call and new warp.
inline void check_budget(Warp& warp, const Instruction& instruction, LaneMask lanes) {
  const Grid& grid = *warp.grid;
  if (grid.instructions >= grid.next_budget_check) review_budget(warp, instruction, lanes);
}

[[noreturn]] void stop_deep_recursion(Warp& warp, const Instruction& instruction, LaneMask lanes,
                                      unsigned depth);
[[noreturn]] void stop_output_flood(Warp& warp, const Instruction& instruction, unsigned lane);
[[noreturn]] void stop_unsupported(const Context& context, const Instruction& instruction,
                                   const std::string& what);

}  // namespace warpsim
