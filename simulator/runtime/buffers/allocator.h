// Allocating and freeing on the program's behalf.
#pragma once

#include <cstddef>

#include "machine/memory/buffer.h"

namespace warpsim {

// On the calling thread's device. Past the limit on simulated memory, it fails.
Buffer& allocate(Allocation::Kind kind, std::size_t bytes);
// The live buffer that starts there, if a function for that origin may free it. Else it fails.
Buffer& buffer_to_free(void* pointer, Buffer::Origin origin);
void release(Buffer& buffer);
// As a remedy: "Free it with cudaFree."
const char* how_to_free(Buffer::Origin origin);

}  // namespace warpsim
