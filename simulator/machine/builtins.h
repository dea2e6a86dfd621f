// The functions that the driver gives to device code: printf, assert, malloc and free.
#pragma once

#include <string>

#include "decode/instruction.h"

namespace warpsim {

void call_builtin(const std::string& name, const WarpContext& context, const Instruction& call);

}  // namespace warpsim
