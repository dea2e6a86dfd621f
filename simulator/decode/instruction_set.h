// What decoding needs from the machine that will run the code.
#pragma once

#include <map>
#include <string>

#include "decode/decoder.h"

namespace warpsim {

// An instruction that reads %tid.x, %clock64 and so on into out[0], once that is set.
struct SpecialRegister {
  Instruction read;
  bool wide = false;
};

struct InstructionSet {
  OpcodeTable opcodes;
  std::map<std::string, SpecialRegister> special_registers;
  // Stops the launch. Instruction::target is an index into Function::unsupported.
  Handler refuse = nullptr;
};

}  // namespace warpsim
