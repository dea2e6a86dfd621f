// Copies and fills: their arguments checked, and the host made to wait as CUDA's reference says.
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

struct Copy {
  Copy(Runtime& rt, const Place& to, const Place& from, Shape shape, cudaMemcpyKind kind);
  Copy(Runtime& rt, const cudaMemcpy3DParms& parameters);

  // It reads its source when it runs.
  [[nodiscard]] TaskPtr task() const;
  void run_sync() const;
  void run_async(cudaStream_t stream) const;

  Runtime& rt;
  Region to, from;
  Shape shape;
};

struct Fill {
  Fill(Runtime& rt, const Place& to, Shape shape, std::uint32_t value, unsigned value_bytes = 1);

  [[nodiscard]] TaskPtr task() const;
  void run_sync() const;
  void run_async(cudaStream_t stream) const;

  Runtime& rt;
  Region to;
  Shape shape;
  std::uint32_t value;
  unsigned value_bytes;
};

}  // namespace warpsim
