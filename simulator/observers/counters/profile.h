// Adds up a launch's tallies, by source line and in all.
#pragma once

#include "machine/grid.h"

namespace warpsim {

void add_profile(const Grid& grid, LaunchResult& result);

}  // namespace warpsim
