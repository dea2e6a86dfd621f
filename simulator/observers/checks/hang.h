// Says why a launch can never end: `hang`, or the barrier or mask that its threads wait at.
#pragma once

#include "machine/events.h"
#include "observers/checks/watch.h"

namespace warpsim {

void report_hang(Watch& watch, const event::Hang& hang);

}  // namespace warpsim
