// The program's malloc and free pass through here, to catch a copy that overruns a host array, and
// memory of CUDA's that is given to free or delete.
#pragma once

#include <cstddef>
#include <optional>

namespace warpsim {

// The usable size of the live block of the heap that starts there, if it is still remembered.
std::optional<std::size_t> heap_block_size(const void* start);

}  // namespace warpsim
