// Runs clusters of blocks on one host thread.
#pragma once

#include <cstdint>

#include "machine/grid.h"

namespace warpsim {

// Takes clusters from the grid's dispatcher until there are none. Each runs to its end before the
// next starts, unless it waits for another; up to `capacity` may be waiting. Throws Stop.
void run_clusters(Grid& grid, std::uint64_t capacity);

}  // namespace warpsim
