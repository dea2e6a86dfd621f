// The instruction families, one file each. A family adds its opcodes to the table.
#pragma once

#include <optional>
#include <string>

#include "decode/decoder.h"
#include "decode/function.h"

namespace warpsim {

// Whatever computes registers from registers, but for mov.
void add_arithmetic(OpcodeTable& table);
// wmma, mma, wgmma, ldmatrix, stmatrix and movmatrix.
void add_matrix(OpcodeTable& table);

void add_moves(OpcodeTable& table);
void add_loads_and_stores(OpcodeTable& table);
void add_atomics(OpcodeTable& table);
void add_async_copies(OpcodeTable& table);
void add_mbarriers(OpcodeTable& table);
void add_collectives(OpcodeTable& table);
void add_control(OpcodeTable& table);
void add_clusters(OpcodeTable& table);

// Whether it is out[0] = in[0] + in[1], in 32 or 64 bits.
bool adds_integers(const Instruction& instruction);

// Whether it is griddepcontrol.launch_dependents.
bool triggers_launch(const Instruction& instruction);

// Stops the launch, saying that `what` cannot be simulated.
Instruction unsupported_instruction(Function& function, const std::string& what);

// An instruction that reads %tid.x, %clock64 and so on into out[0], once that is set.
struct SpecialRegister {
  Instruction read;
  bool wide = false;
};
std::optional<SpecialRegister> special_register(const std::string& name);

// Takes .volatile, .acquire, .cta and the like into Instruction::memory.
void take_ordering(Decoder& decoder, Ordering otherwise);
// Takes the modifiers that only advise the caches.
void take_cache_hints(Decoder& decoder);

}  // namespace warpsim
