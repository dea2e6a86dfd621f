// A peer for steps that save launches: the same launches, replayed from a CUDA graph.
#pragma once

#include "common/bench/bench.h"

namespace warpwise {

// `launch_all(stream)` queues the work.
template <typename Launches>
void time_as_graph(Bench& bench, const Launches& launch_all) {
  if (bench.is_simulated()) return;
  cudaGraph_t graph = nullptr;
  cudaGraphExec_t launches = nullptr;
  CUDA_CHECK(cudaStreamBeginCapture(cudaStreamPerThread, cudaStreamCaptureModeGlobal));
  launch_all(cudaStreamPerThread);
  CUDA_CHECK(cudaStreamEndCapture(cudaStreamPerThread, &graph));
  CUDA_CHECK(cudaGraphInstantiate(&launches, graph));
  bench.peer("a graph of those launches", [&] { CUDA_CHECK(cudaGraphLaunch(launches, nullptr)); });
  CUDA_CHECK(cudaGraphExecDestroy(launches));
  CUDA_CHECK(cudaGraphDestroy(graph));
}

}  // namespace warpwise
