// The work of cudaMemset and its relatives.
#pragma once

#include <cstdint>

#include "runtime/buffers/regions.h"

namespace warpsim {

struct Fill {
  // With a byte, as cudaMemset takes it.
  Fill(Runtime& rt, const Place& to, Shape shape, int value);
  Fill(Runtime& rt, const cudaMemsetParams& parameters);

  [[nodiscard]] TaskPtr task() const;
  void run_sync() const;
  void run_async(cudaStream_t stream) const;

  Runtime& rt;
  Region to;
  Shape shape;
  std::uint32_t value;
  unsigned value_bytes = 1;
};

}  // namespace warpsim
