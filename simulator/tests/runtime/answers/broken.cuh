// What still works once a kernel has died.
#pragma once

#include <atomic>

#include "asking.cuh"

namespace broken_calls {

std::atomic<bool> all_queued{false};
std::atomic<int> callback_status{-1}, host_function_runs{0};

__global__ void die() { __trap(); }

void ask() {
  int* device;
  cudaStream_t stream;
  cudaEvent_t event;
  cudaMalloc(&device, 4);
  cudaStreamCreate(&stream);
  cudaEventCreate(&event);
  cudaFuncAttributes attributes;
  cudaFuncGetAttributes(&attributes, die);  // loads it, which would wait for the host function
  const auto hold = [](void*) {
    for (int i = 0; i < 1000 && !all_queued; ++i)
      std::this_thread::sleep_for(std::chrono::milliseconds(1));
  };
  cudaLaunchHostFunc(stream, hold, nullptr);
  die<<<1, 1, 0, stream>>>();
  cudaStreamAddCallback(
      stream, [](cudaStream_t, cudaError_t status, void*) { callback_status = status; }, nullptr,
      0);
  cudaLaunchHostFunc(
      stream, [](void*) { ++host_function_runs; }, nullptr);
  all_queued = true;
  STATUS("sync", cudaStreamSynchronize(stream));
  for (int i = 0; i < 2000 && callback_status < 0; ++i)
    std::this_thread::sleep_for(std::chrono::milliseconds(1));
  VALUE("callback.status", callback_status);
  VALUE("host_function.runs", host_function_runs);
  int number = 0;
  unsigned flags = 0;
  cudaDeviceProp gpu;
  cudaGraph_t graph;
  STATUS("get_device", cudaGetDevice(&number));
  STATUS("set_device", cudaSetDevice(0));
  STATUS("device_flags", cudaGetDeviceFlags(&flags));
  STATUS("properties", cudaGetDeviceProperties(&gpu, 0));
  STATUS("attribute", cudaDeviceGetAttribute(&number, cudaDevAttrWarpSize, 0));
  STATUS("graph_create", cudaGraphCreate(&graph, 0));
  STATUS("event_query", cudaEventQuery(event));
  STATUS("event_destroy", cudaEventDestroy(event));
  STATUS("stream_destroy", cudaStreamDestroy(stream));
  STATUS("free", cudaFree(device));
  STATUS("reset", cudaDeviceReset());
  STATUS("after_reset.malloc", cudaMalloc(&device, 4));
  STATUS("after_reset.sync", cudaDeviceSynchronize());
  STATUS("after_reset.set_device", cudaSetDevice(0));
}

}  // namespace broken_calls
