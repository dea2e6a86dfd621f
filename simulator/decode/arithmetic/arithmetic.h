// The families that compute registers from registers, and so need nothing of the machine.
#pragma once

#include <optional>

#include "decode/decoder.h"
#include "decode/function.h"

namespace warpsim {

void add_arithmetic(OpcodeTable& table);

// Whether it is out[0] = in[0] + in[1], in 32 or 64 bits.
bool adds_integers(const Instruction& instruction);
bool subtracts_integers(const Instruction& instruction);
// If it is a plain setp of in[0] and in[1], in 32 or 64 bits.
std::optional<CounterTest> as_integer_comparison(const Instruction& instruction);

}  // namespace warpsim
