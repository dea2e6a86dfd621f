// `bad-mask`: a warp-wide instruction whose mask does not name the lanes that run it.
#pragma once

#include "machine/warp.h"

namespace warpsim {

// For a path whose meeting is about to be held.
void check_masks(Warp& warp, const Path& path);

// For a path that would wait at its meeting for ever.
[[noreturn]] void stop_at_meeting(Warp& warp, const Path& path);

}  // namespace warpsim
