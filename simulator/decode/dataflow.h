// What can be learnt about a function before it runs.
#pragma once

#include "decode/function.h"

namespace warpsim {

class Linker;

// Fills Instruction::uses (but for `poll`), Function::maybe_unassigned, what the function
// may write, and whether its blocks are independent.
void analyse_dataflow(Function& function, Linker& linker);

bool reads_memory(const Instruction& instruction);
bool writes_memory(const Instruction& instruction);

}  // namespace warpsim
