// `bad-mask`: a warp-wide instruction whose mask does not name the lanes that run it.
#pragma once

#include "observers/checks/watch.h"

namespace warpsim {

// For a path whose meeting is about to be held.
void check_masks(Watch& watch, const Warp& warp, const Path& path);

// For a path that would wait at its meeting for ever.
void report_wait_at_meeting(Watch& watch, const Warp& warp, const Path& path);

}  // namespace warpsim
