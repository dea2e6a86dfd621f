// What the checks can learn about a function before it runs.
#pragma once

#include "decode/function.h"

namespace warpsim {

class Linker;

// Fills Instruction::uses (but for `poll`), Function::maybe_unassigned and what it may write.
void analyse_dataflow(Function& function, Linker& linker);

bool reads_memory(const Instruction& instruction);
bool writes_memory(const Instruction& instruction);

}  // namespace warpsim
