// Follows the phases of mbarriers, for tiles.h. It finds arrivals that are too many, and explains a
// wait that never ends.
#pragma once

#include <vector>

#include "machine/events.h"
#include "observers/checks/async/tiles.h"

namespace warpsim {

void note_mbarrier_init(Watch& watch, const Request& request);
void note_mbarrier_change(Watch& watch, const event::MbarrierChange& change);
void note_mbarrier_test(Watch& watch, const event::MbarrierTest& test, TileGuard& tiles);

// When none of `blocks` can go on: reports `hang` and returns true, if a thread waits for an
// mbarrier.
bool report_wait_at_mbarrier(Watch& watch, const std::vector<Block*>& blocks);

}  // namespace warpsim
