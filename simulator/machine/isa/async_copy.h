#pragma once

#include "decode/instruction.h"

namespace warpsim {

// Completes the lanes' cp.async copies, committed or not.
void finish_all_copies(const WarpContext& context, const Instruction& instruction);

}  // namespace warpsim
