// From an address to the object that it points into, or has run out of.
#pragma once

#include "machine/request.h"

namespace warpsim {

// `space` is the instruction's, and may be kGeneric.
Target find_target(Warp& warp, ptx::Space space, std::uint64_t address);

// Its SharedVariable or Allocation, which is the same for every block; null for a local array.
const void* identity_of(const Target& target);

// "shared memory `tile`", or a description where there is no name.
std::string target_name(const Warp& warp, const Target& target);
std::string allocation_name(const AddressSpace& memory, const Allocation& allocation);

}  // namespace warpsim
