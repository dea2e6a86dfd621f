// The faults of a single address: out-of-bounds, invalid-pointer and misaligned.
#pragma once

#include <cstdint>

#include "machine/request.h"

namespace warpsim {

// Whether the lane may make its access. If not, the fault is logged, and where a GPU would have
// ended the kernel the launch is stopped.
bool check_address(Warp& warp, const Instruction& instruction, AccessKind kind,
                   const Target& target, std::uint64_t address, unsigned bytes, unsigned lane);

}  // namespace warpsim
