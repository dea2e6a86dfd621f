// Finds the tests in a loop that compare a counter with a bound, so that its trips can be foreseen.
#pragma once

#include <vector>

#include "decode/function.h"

namespace warpsim {

// Fills Loop::tests and Loop::counted. `deciding` are the instructions that its end depends on.
void find_counter_tests(const Function& function, Loop& loop,
                        const std::vector<const Instruction*>& deciding);

}  // namespace warpsim
