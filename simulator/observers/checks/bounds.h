// The faults of a single address: out-of-bounds, invalid-pointer and misaligned.
#pragma once

#include "machine/events.h"
#include "observers/checks/watch.h"

namespace warpsim {

void report_bad_access(Watch& watch, const event::BadAccess& bad);
void report_bad_free(Watch& watch, const event::BadFree& bad);

}  // namespace warpsim
