// Orders a function's code so that "the lowest pc runs first" reconverges a warp.
#pragma once

#include "decode/function.h"

namespace warpsim {

// Afterwards every branch jumps forward, and each loop is one range that ends in its latch. Lanes
// that part at a branch then meet at the first instruction that both can reach, and lanes that
// leave a loop early wait behind it for the rest.
void lay_out(Function& function);

}  // namespace warpsim
