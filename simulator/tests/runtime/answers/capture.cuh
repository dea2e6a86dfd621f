// What each call returns while a stream is being captured, and how the capture then ends.
#pragma once

#include "asking.cuh"

namespace capture_calls {

__device__ int symbol;
cudaStream_t stream;

void during(const char* label, const std::function<std::string()>& call) {
  printf("%s", label);
  for (const auto mode : {cudaStreamCaptureModeGlobal, cudaStreamCaptureModeRelaxed}) {
    cudaGraph_t graph = nullptr;
    cudaStreamBeginCapture(stream, mode);
    printf(" %s", call().c_str());
    printf(" %s", cudaStreamEndCapture(stream, &graph) == cudaSuccess ? "kept" : "spoilt");
    if (graph != nullptr) cudaGraphDestroy(graph);
    cudaDeviceSynchronize();
    cudaGetLastError();
  }
  printf("\n");
}

#define DURING(label, ...) during(label, [&] { return name_of((__VA_ARGS__)); })

// Two of a thing, for a call that uses one up in each mode.
template <class T>
struct Pair {
  template <class Make>
  explicit Pair(Make make) {
    for (T& item : items) make(&item);
  }
  T take() { return items[taken++]; }

  T items[2];
  int taken = 0;
};

void ask_of_memory(cudaStream_t other, int* device) {
  alignas(4096) static char pages[4][4096];
  int host = 0, page = 0;
  void* p = nullptr;
  size_t size = 0;
  cudaPointerAttributes attributes;
  Pair<void*> plain([](void** to) { cudaMalloc(to, 64); });
  Pair<void*> pinned([](void** to) { cudaMallocHost(to, 64); });
  Pair<void*> registered([&](void** to) { cudaHostRegister(*to = pages[page++], 4096, 0); });
  const auto from_pool = [&](void** to) { cudaMallocAsync(to, 64, other); };
  Pair<void*> ordered(from_pool), outsider(from_pool);
  cudaMemPool_t pool, made;
  cudaMemPoolProps properties = {};
  properties.allocType = cudaMemAllocationTypePinned;
  properties.location = {cudaMemLocationTypeDevice, 0};
  Pair<cudaMemPool_t> pools([&](cudaMemPool_t* to) { cudaMemPoolCreate(to, &properties); });
  cudaDeviceGetDefaultMemPool(&pool, 0);
  uint64_t threshold = 0;
  cudaMemcpyToSymbol(symbol, &host, 4);
  cudaDeviceSynchronize();

  DURING("malloc", cudaMalloc(&p, 64));
  DURING("malloc_nothing", cudaMalloc(&p, 0));
  DURING("malloc_pitch", cudaMallocPitch(&p, &size, 64, 2));
  DURING("malloc_host", cudaMallocHost(&p, 64));
  DURING("free", cudaFree(plain.take()));
  DURING("free_null", cudaFree(nullptr));
  DURING("free_host", cudaFreeHost(pinned.take()));
  DURING("register", cudaHostRegister(pages[page++], 4096, 0));
  DURING("unregister", cudaHostUnregister(registered.take()));
  DURING("malloc_async_elsewhere", cudaMallocAsync(&p, 64, other));
  DURING("free_async_elsewhere", cudaFreeAsync(ordered.take(), other));
  DURING("free_async_of_outsider", cudaFreeAsync(outsider.take(), stream));
  DURING("pool_create", cudaMemPoolCreate(&made, &properties));
  DURING("pool_destroy", cudaMemPoolDestroy(pools.take()));
  DURING("pool_trim", cudaMemPoolTrimTo(pool, 0));
  DURING("pool_get", cudaMemPoolGetAttribute(pool, cudaMemPoolAttrReleaseThreshold, &threshold));
  DURING("pool_set", cudaMemPoolSetAttribute(pool, cudaMemPoolAttrReleaseThreshold, &threshold));
  DURING("pool_default", cudaDeviceGetDefaultMemPool(&pool, 0));
  DURING("memory_info", cudaMemGetInfo(&size, &size));
  DURING("pointer_attributes", cudaPointerGetAttributes(&attributes, device));
  DURING("symbol_address", cudaGetSymbolAddress(&p, symbol));
  DURING("copy_in", cudaMemcpy(device, &host, 4, cudaMemcpyHostToDevice));
  DURING("copy_out", cudaMemcpy(&host, device, 4, cudaMemcpyDeviceToHost));
  DURING("copy_within", cudaMemcpy(device + 1, device, 4, cudaMemcpyDeviceToDevice));
  DURING("copy_to_symbol", cudaMemcpyToSymbol(symbol, &host, 4));
  DURING("copy_out_elsewhere", cudaMemcpyAsync(&host, device, 4, cudaMemcpyDeviceToHost, other));
  DURING("memset", cudaMemset(device, 0, 4));
  DURING("failed_copy", cudaMemcpyAsync(device, nullptr, 4, cudaMemcpyHostToDevice, stream));
}

void ask_of_streams(cudaStream_t other) {
  cudaEvent_t event, fresh;
  cudaStream_t made;
  cudaEventCreate(&event);
  cudaEventRecord(event, other);
  cudaDeviceSynchronize();
  Pair<cudaStream_t> streams([](cudaStream_t* to) { cudaStreamCreate(to); });
  Pair<cudaEvent_t> events([](cudaEvent_t* to) { cudaEventCreate(to); });
  float ms = 0;
  int priority = 0;
  unsigned flags = 0;
  DURING("device_sync", cudaDeviceSynchronize());
  DURING("own_sync", cudaStreamSynchronize(stream));
  DURING("own_query", cudaStreamQuery(stream));
  DURING("own_flags", cudaStreamGetFlags(stream, &flags));
  DURING("own_priority", cudaStreamGetPriority(stream, &priority));
  DURING("own_callback", cudaStreamAddCallback(
                             stream, [](cudaStream_t, cudaError_t, void*) {}, nullptr, 0));
  DURING("begin_again", cudaStreamBeginCapture(stream, cudaStreamCaptureModeGlobal));
  DURING("other_sync", cudaStreamSynchronize(other));
  DURING("other_query", cudaStreamQuery(other));
  DURING("stream_create", cudaStreamCreate(&made));
  DURING("stream_destroy", cudaStreamDestroy(streams.take()));
  DURING("event_create", cudaEventCreate(&fresh));
  DURING("event_destroy", cudaEventDestroy(events.take()));
  DURING("event_sync", cudaEventSynchronize(event));
  DURING("event_query", cudaEventQuery(event));
  DURING("event_elapsed", cudaEventElapsedTime(&ms, event, event));
  DURING("event_wait", cudaStreamWaitEvent(stream, event));
}

void ask_of_kernels(cudaStream_t other, int* device) {
  const cudaGraph_t graph = captured_in(stream, [&] { set_int<<<1, 1, 0, stream>>>(device, 1); });
  Pair<cudaGraphExec_t> execs([&](cudaGraphExec_t* to) { cudaGraphInstantiate(to, graph); });
  cudaGraphExec_t exec, made;
  cudaGraphInstantiate(&exec, graph);
  cudaGraphExecUpdateResultInfo info;
  cudaFuncAttributes attributes;
  cudaDeviceProp gpu;
  size_t size = 0;
  int blocks = 0;
  DURING("failed_launch", set_int<<<1, 2048, 0, stream>>>(device, 1),
         cudaGetLastError() ? cudaErrorInvalidValue : cudaSuccess);
  DURING("failed_launch_shared", set_int<<<1, 1, 1 << 20, stream>>>(device, 1), cudaGetLastError());
  DURING("launch_elsewhere", set_int<<<1, 1, 0, other>>>(device, 1), cudaGetLastError());
  DURING("instantiate", cudaGraphInstantiate(&made, graph));
  DURING("update", cudaGraphExecUpdate(exec, graph, &info));
  DURING("exec_destroy", cudaGraphExecDestroy(execs.take()));
  DURING("graph_launch_elsewhere", cudaGraphLaunch(exec, other));
  DURING("graph_launch", cudaGraphLaunch(exec, stream));
  DURING("set_limit", cudaDeviceSetLimit(cudaLimitStackSize, 2048));
  DURING("get_limit", cudaDeviceGetLimit(&size, cudaLimitStackSize));
  DURING("cache_config", cudaDeviceSetCacheConfig(cudaFuncCachePreferNone));
  DURING("properties", cudaGetDeviceProperties(&gpu, 0));
  DURING("function_get", cudaFuncGetAttributes(&attributes, set_int));
  DURING("function_set",
         cudaFuncSetAttribute(set_int, cudaFuncAttributeMaxDynamicSharedMemorySize, 1024));
  DURING("occupancy", cudaOccupancyMaxActiveBlocksPerMultiprocessor(&blocks, set_int, 64, 0));
}

void ask_of_libraries(int* device) {
  cublasHandle_t blas, made;
  cublasCreate(&blas);
  cublasSetStream(blas, stream);
  float* const x = reinterpret_cast<float*>(device);
  float result = 2;
  cublasSscal(blas, 4, &result, x, 1);
  cudaDeviceSynchronize();
  DURING("blas_scal", cublasSscal(blas, 4, &result, x, 1));
  DURING("blas_result_on_host", cublasSasum(blas, 4, x, 1, &result));
  DURING("blas_create", cublasCreate(&made));
}

void ask_of_threads() {
  for (const auto mode : {cudaStreamCaptureModeRelaxed, cudaStreamCaptureModeThreadLocal,
                          cudaStreamCaptureModeGlobal}) {
    cudaStream_t own;
    cudaStreamCreateWithFlags(&own, cudaStreamNonBlocking);
    cudaGraph_t graph;
    cudaStreamCaptureStatus status;
    cudaStreamBeginCapture(own, mode);
    printf("ended_by_another_thread.%d", mode);
    std::thread([&] { printf(" %s", cudaGetErrorName(cudaStreamEndCapture(own, &graph))); }).join();
    cudaStreamIsCapturing(own, &status);
    printf(" %d %s\n", status, cudaGetErrorName(cudaStreamEndCapture(own, &graph)));
  }
}

void ask() {
  cudaStream_t other;
  cudaStreamCreateWithFlags(&stream, cudaStreamNonBlocking);
  cudaStreamCreateWithFlags(&other, cudaStreamNonBlocking);
  int* device;
  cudaMalloc(&device, 256);
  cudaMemset(device, 0, 256);
  ask_of_memory(other, device);
  ask_of_streams(other);
  ask_of_kernels(other, device);
  ask_of_libraries(device);
  ask_of_threads();
}

}  // namespace capture_calls
