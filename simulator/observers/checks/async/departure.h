// `missing-sync`: a block ends, and gives up its shared memory, while a bulk copy uses it.
#pragma once

#include "observers/checks/watch.h"

namespace warpsim {

void check_copies_ended(Watch& watch, const Block& block);

}  // namespace warpsim
