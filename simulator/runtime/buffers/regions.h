// The memory that one side of a copy or a fill takes.
#pragma once

#include <cstddef>
#include <string>

#include "machine/memory/transfer.h"
#include "runtime/runtime.h"

namespace warpsim {

// One side of a transfer, as the program gave it.
struct Place {
  const void* pointer = nullptr;
  std::size_t row_pitch = 0, slice_pitch = 0;
};

// Fails unless the whole shape lies in one live buffer, or in the host's own memory.
// `role` is such as "the copy's source".
Region checked_region(Runtime& rt, const Place& place, Shape shape, const std::string& role);
// Likewise, and kernels must be able to reach it.
Region device_region(Runtime& rt, const Place& place, Shape shape, const std::string& role);
// The address of a part of a __device__ or __constant__ variable.
void* in_symbol(Modules& modules, const void* symbol, std::size_t offset, std::size_t bytes);

// Fails with that code unless a row fits the pitch.
void check_pitch(const Place& place, Shape shape, cudaError_t code);

inline std::size_t rows_of(Shape shape) { return shape.height * shape.depth; }
// In an executable graph, only a transfer of one row may change its size.
bool may_become(Shape old, Shape updated);

}  // namespace warpsim
