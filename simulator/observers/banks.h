// How the banks of shared memory, and of the L1, serve a request.
#pragma once

#include "machine/request.h"

namespace warpsim {

constexpr unsigned kBankBytes = 4;

struct Wavefronts {
  unsigned count = 0;
  unsigned least = 0;  // with no bank conflict
};

// The distinct values of (start + offset) / unit among `lanes`, in ascending order.
unsigned distinct_units(const AccessShape& shape, LaneMask lanes, unsigned start, unsigned unit,
                        Lanes<std::uint32_t>& units);

// If each lane moves `bytes`, and the lowest address is `start` past a multiple of that.
Wavefronts wavefronts_of(const Request& request, unsigned start, unsigned bytes);

}  // namespace warpsim
