// Bounds for a copy to or from a local variable of the host.
#pragma once

#include <cstddef>

namespace warpsim {

// Whether the range runs out of one of the calling thread's stack frames, as no variable does.
bool leaves_stack_frame(const void* start, std::size_t bytes);

}  // namespace warpsim
