// How instructions read and write memory. Every call is one request of a warp.
#pragma once

#include <cstddef>
#include <cstdint>
#include <functional>

#include "decode/instruction.h"

namespace warpsim {

using Addresses = Lanes<std::uint64_t>;

// in[0] + offset, for each lane.
Addresses addresses_of(Registers registers, const Instruction& instruction);
inline Addresses addresses_of(const WarpContext& context, const Instruction& instruction) {
  return addresses_of(context.registers, instruction);
}

// Each lane of context.mask moves `bytes` (1, 2, 4, 8 or 16) at its address in the space that
// Instruction::memory names. Lane i's bytes lie at `values + i * bytes`.
void load(const WarpContext& context, const Instruction& instruction, const Addresses& addresses,
          unsigned bytes, void* values);
void store(const WarpContext& context, const Instruction& instruction, const Addresses& addresses,
           unsigned bytes, const void* values);

// The quick way for an ld whose elements fill their registers: T has 32 or 64 bits. It does nothing
// and returns false, unless the lanes make the same shape as last time, inside one object.
template <class T>
bool load_as_before(const WarpContext& context, const Instruction& instruction);

// Lane by lane, `change` is given the bytes at the lane's address to read and rewrite.
void update(const WarpContext& context, const Instruction& instruction, const Addresses& addresses,
            unsigned bytes, const std::function<void(unsigned lane, std::byte* data)>& change);

// The same two in a given space, for an instruction that uses two. See Request for `part`.
void load(const WarpContext& context, const Instruction& instruction, ptx::Space space,
          const Addresses& addresses, unsigned bytes, void* values, std::uint32_t part = 0);
void store(const WarpContext& context, const Instruction& instruction, ptx::Space space,
           const Addresses& addresses, unsigned bytes, const void* values, std::uint32_t part = 0);

}  // namespace warpsim
