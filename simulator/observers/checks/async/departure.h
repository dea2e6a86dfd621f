// `missing-sync`: a block ends, and gives up its shared memory, while a bulk copy uses it.
#pragma once

#include "machine/warp.h"

namespace warpsim {

void check_copies_ended(Grid& grid, const Block& block);

}  // namespace warpsim
