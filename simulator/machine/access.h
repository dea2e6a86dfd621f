// How instructions read and write memory. Every call is one request of a warp.
#pragma once

#include <cstddef>
#include <cstdint>
#include <functional>

#include "decode/instruction.h"

namespace warpsim {

using Addresses = Lanes<std::uint64_t>;

// in[0] + offset, for each lane.
Addresses addresses_of(const Context& context, const Instruction& instruction);

// Each lane of context.mask moves `bytes` (1, 2, 4, 8 or 16) at its address in the space that
// Instruction::memory names. Lane i's bytes lie at `values + i * bytes`.
void load(const Context& context, const Instruction& instruction, const Addresses& addresses,
          unsigned bytes, void* values);
void store(const Context& context, const Instruction& instruction, const Addresses& addresses,
           unsigned bytes, const void* values);

// Lane by lane, `change` is given the bytes at the lane's address to read and rewrite.
void update(const Context& context, const Instruction& instruction, const Addresses& addresses,
            unsigned bytes, const std::function<void(unsigned lane, std::byte* data)>& change);

// The same two in a given space, for an instruction that uses two.
void load(const Context& context, const Instruction& instruction, ptx::Space space,
          const Addresses& addresses, unsigned bytes, void* values);
void store(const Context& context, const Instruction& instruction, ptx::Space space,
           const Addresses& addresses, unsigned bytes, const void* values);

}  // namespace warpsim
