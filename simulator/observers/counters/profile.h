// Adds up a launch's tallies by source line.
#pragma once

#include <vector>

#include "machine/launch_context.h"
#include "observers/counters/tally.h"

namespace warpsim {

// `tallies` are by site. The lines come in order.
std::vector<LineProfile> profile_lines(const LaunchContext& context,
                                       const std::vector<CountedFunction>& functions,
                                       const std::vector<Tally>& tallies, bool name_buffers);

}  // namespace warpsim
