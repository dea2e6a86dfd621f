// From an address to the object that it points into, or has run out of.
#pragma once

#include "machine/request.h"

namespace warpsim {

// `space` is the instruction's, and may be kGeneric.
Target find_target(const Warp& warp, ptx::Space space, std::uint64_t address);

// Its SharedVariable or Allocation, which is the same for every block; null for a local array.
const void* identity_of(const Target& target);

}  // namespace warpsim
