// Allocating and freeing on the program's behalf.
#pragma once

#include <cstddef>

#include "runtime/runtime.h"

namespace warpsim {

constexpr std::size_t kPitchAlignment = 512;

// On the calling thread's device. Past the limit on simulated memory, it fails.
Buffer& allocate(Memory& memory, Allocation::Kind kind, std::size_t bytes);
// The live buffer that starts there, if a function for that origin may free it. Else it fails.
Buffer& buffer_to_free(Memory& memory, void* pointer, Buffer::Origin origin);
// Takes a graph's allocation back until its next launch. Null for any other buffer.
std::shared_ptr<GraphMemory> return_to_graph(const Graphs& graphs, const Buffer& buffer);
void release(Runtime& rt, Buffer& buffer);
// As a remedy: "Free it with cudaFree."
const char* how_to_free(Buffer::Origin origin);

}  // namespace warpsim
