// Copies: their arguments checked, and the host made to wait as CUDA's reference says.
#pragma once
#include "runtime/buffers/regions.h"

namespace warpsim {

struct Copy {
  Copy(Runtime& rt, const Place& to, const Place& from, Shape shape, cudaMemcpyKind kind);
  Copy(Runtime& rt, const cudaMemcpy3DParms& parameters);

  [[nodiscard]] TaskPtr graph_task() const;
  void run_sync() const;
  void run_async(cudaStream_t stream) const;

  Runtime& rt;
  Region to, from;
  Shape shape;
  cudaMemcpyKind kind;
};

}  // namespace warpsim
