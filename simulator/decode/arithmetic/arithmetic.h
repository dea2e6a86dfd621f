// The families that compute registers from registers, and so need nothing of the machine.
#pragma once

#include "decode/decoder.h"

namespace warpsim {

void add_arithmetic(OpcodeTable& table);

// Whether it is out[0] = in[0] + in[1], in 32 or 64 bits.
bool adds_integers(const Instruction& instruction);

}  // namespace warpsim
