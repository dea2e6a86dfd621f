// Each question prints one line: a label, and the answer.
#pragma once

#include <cublas_v2.h>
#include <cuda_fp16.h>
#include <cuda_runtime.h>
#include <curand.h>

#include <cmath>
#include <cstdint>
#include <cstdio>
#include <cstring>
#include <functional>
#include <string>
#include <thread>
#include <vector>

inline std::string name_of(cudaError_t status) { return cudaGetErrorName(status); }
inline std::string name_of(cublasStatus_t status) { return cublasGetStatusName(status); }
inline std::string name_of(curandStatus_t status) { return std::to_string(status); }

#define STATUS(label, ...) \
  (printf("%s %s\n", label, name_of(__VA_ARGS__).c_str()), cudaGetLastError())
#define VALUE(label, ...) printf("%s %lld\n", label, static_cast<long long>(__VA_ARGS__))

inline cudaError_t add_edge(cudaGraph_t graph, cudaGraphNode_t from, cudaGraphNode_t to) {
#if CUDART_VERSION >= 13000
  return cudaGraphAddDependencies(graph, &from, &to, nullptr, 1);
#else
  return cudaGraphAddDependencies(graph, &from, &to, 1);
#endif
}

template <class Body>
cudaGraph_t captured_in(cudaStream_t stream, Body body) {
  cudaGraph_t graph = nullptr;
  cudaStreamBeginCapture(stream, cudaStreamCaptureModeGlobal);
  body();
  cudaStreamEndCapture(stream, &graph);
  return graph;
}

__global__ void set_int(int* to, int value) { *to = value; }
