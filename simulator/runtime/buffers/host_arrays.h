// Bounds for a copy to or from the host's own memory.
#pragma once

#include <cstddef>
#include <optional>

namespace warpsim {

// Any thread may call these two, with no lock.
void* remember_heap_block(void* block);
void forget_heap_block(const void* block);
// The usable size of the live block of the heap that starts there, if it is still remembered.
std::optional<std::size_t> heap_block_size(const void* start);

// Whether the range runs out of one of the calling thread's stack frames, as no variable does.
bool leaves_stack_frame(const void* start, std::size_t bytes);

}  // namespace warpsim
