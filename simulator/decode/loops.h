// What decides whether each loop ends.
#pragma once

#include "decode/function.h"
#include "decode/source_map.h"

namespace warpsim {

// Fills Loop::state, ::closed and ::polls, and Instruction::uses.poll.
void analyse_loops(Function& function, const SourceMap& places);

}  // namespace warpsim
