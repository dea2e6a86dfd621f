// The families of instructions that act on the machine, one file each. A family adds its opcodes to
// the table.
#pragma once

#include "decode/function.h"
#include "decode/instruction_set.h"

namespace warpsim {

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

std::map<std::string, SpecialRegister> special_registers();

// Takes .volatile, .acquire, .cta and the like into Instruction::memory.
void take_ordering(Decoder& decoder, Ordering otherwise);
// Takes the modifiers that only advise the caches.
void take_cache_hints(Decoder& decoder);

// For advice, and for what orders work that the machine does in order anyway.
inline void do_nothing(const WarpContext& /*context*/, const Instruction& /*instruction*/) {}

}  // namespace warpsim
