// The calls that the other files leave out.
#pragma once

#include "asking.cuh"

namespace others_calls {

__device__ int symbol[4];
int *device, *pinned, *scratch;
cudaStream_t stream;

int value() {
  int result = 0;
  cudaDeviceSynchronize();
  cudaMemcpy(&result, device, 4, cudaMemcpyDeviceToHost);
  return result;
}

cudaError_t copy_box(size_t pitch, size_t rows, cudaPos at, cudaExtent extent) {
  cudaMemcpy3DParms p = {};
  p.srcPtr = make_cudaPitchedPtr(pinned, 64, 64, 8);
  p.dstPtr = make_cudaPitchedPtr(device, pitch, pitch, rows);
  p.dstPos = at;
  p.extent = extent;
  p.kind = cudaMemcpyHostToDevice;
  return cudaMemcpy3DAsync(&p, stream);
}

void ask_of_memory() {
  STATUS("slice.rows_too_few", copy_box(64, 2, {0, 0, 0}, {32, 4, 1}));
  STATUS("slice.starts_too_low", copy_box(64, 8, {0, 6, 0}, {32, 4, 1}));
  STATUS("slice.no_rows_but_lower", copy_box(64, 0, {0, 2, 0}, {32, 4, 1}));
  STATUS("slice.no_rows_but_deeper", copy_box(64, 0, {0, 0, 1}, {32, 4, 1}));
  STATUS("row.past_pitch", copy_box(64, 8, {48, 0, 0}, {32, 1, 1}));
  STATUS("row.no_pitch_but_further", copy_box(0, 0, {8, 0, 0}, {32, 1, 1}));
  cudaStreamSynchronize(stream);
  void* p = nullptr;
  size_t size = 0;
  unsigned flags = 0;
  cudaPitchedPtr volume;
  STATUS("malloc3d.no_depth", cudaMalloc3D(&volume, {100, 4, 0}));
  VALUE("malloc3d.no_depth.pitch", volume.pitch);
  STATUS("host_alloc.bad_flag", cudaHostAlloc(&p, 64, 0x80));
  STATUS("host_flags.of_device", cudaHostGetFlags(&flags, device));
  STATUS("device_pointer.of_pageable", cudaHostGetDevicePointer(&p, &flags, 0));
  STATUS("device_pointer.bad_flag", cudaHostGetDevicePointer(&p, pinned, 1));
  STATUS("register.nothing", cudaHostRegister(&flags, 0, 0));
  STATUS("register.device", cudaHostRegister(device, 64, 0));
  STATUS("symbol_size", cudaGetSymbolSize(&size, symbol));
  VALUE("symbol_size.value", size);
  STATUS("symbol_address.unknown", cudaGetSymbolAddress(&p, static_cast<const void*>(&size)));
  STATUS("from_symbol.nothing", cudaMemcpyFromSymbol(nullptr, symbol, 0, 64));
  STATUS("from_symbol.past_end",
         cudaMemcpyFromSymbolAsync(pinned, symbol, 8, 12, cudaMemcpyDefault, stream));
  STATUS("peer.unknown_device", cudaMemcpyPeer(device, 99, device + 8, 0, 4));
  STATUS("free_async.null", cudaFreeAsync(nullptr, stream));
  cudaMalloc(&p, 64);
  STATUS("free_async.of_malloc", cudaFreeAsync(p, stream));
  cudaMallocAsync(&p, 64, stream);
  cudaStreamSynchronize(stream);
  STATUS("free.of_malloc_async", cudaFree(p));
}

void ask_of_pools() {
  cudaMemPool_t pool;
  cudaMemPoolProps properties = {};
  properties.location = {cudaMemLocationTypeDevice, 0};
  STATUS("pool.no_type", cudaMemPoolCreate(&pool, &properties));
  properties.allocType = cudaMemAllocationTypePinned;
  STATUS("pool.create", cudaMemPoolCreate(&pool, &properties));
  const auto counter = [&](cudaMemPoolAttr attribute) {
    uint64_t bytes = 0;
    cudaMemPoolGetAttribute(pool, attribute, &bytes);
    return bytes;
  };
  uint64_t all = ~0ULL, zero = 0;
  int off = 0;
  void* p = nullptr;
  cudaMemPoolSetAttribute(pool, cudaMemPoolAttrReleaseThreshold, &all);
  cudaMallocFromPoolAsync(&p, 4096, pool, stream);
  VALUE("pool.used", counter(cudaMemPoolAttrUsedMemCurrent));
  cudaFreeAsync(p, stream);
  cudaStreamSynchronize(stream);
  VALUE("pool.most_used", counter(cudaMemPoolAttrUsedMemHigh));
  STATUS("pool.reset_most", cudaMemPoolSetAttribute(pool, cudaMemPoolAttrUsedMemHigh, &zero));
  VALUE("pool.most_used_after", counter(cudaMemPoolAttrUsedMemHigh));
  STATUS("pool.trim", cudaMemPoolTrimTo(pool, 0));
  VALUE("pool.reserved_after_trim", counter(cudaMemPoolAttrReservedMemCurrent));
  STATUS("pool.set_current", cudaMemPoolSetAttribute(pool, cudaMemPoolAttrUsedMemCurrent, &zero));
  STATUS("pool.unknown_attribute", cudaMemPoolGetAttribute(pool, cudaMemPoolAttr(99), &zero));
  cudaMemPoolSetAttribute(pool, cudaMemPoolReuseAllowOpportunistic, &off);
  VALUE("pool.opportunistic_off", counter(cudaMemPoolReuseAllowOpportunistic));
  const cudaMemAccessDesc closed = {properties.location, cudaMemAccessFlagsProtNone};
  STATUS("pool.closed_to_its_device", cudaMemPoolSetAccess(pool, &closed, 1));
  STATUS("pool.choose", cudaDeviceSetMemPool(0, pool));
  STATUS("pool.destroy", cudaMemPoolDestroy(pool));
  cudaDeviceGetMemPool(&pool, 0);
  STATUS("pool.destroy_default", cudaMemPoolDestroy(pool));
}

void ask_of_devices() {
  int number = 0;
  size_t size = 0;
  cudaStream_t made;
  cudaEvent_t event;
  STATUS("device.negative", cudaSetDevice(-1));
  STATUS("device.attribute_unknown", cudaDeviceGetAttribute(&number, cudaDeviceAttr(9999), 0));
  STATUS("device.attribute_of_unknown", cudaDeviceGetAttribute(&number, cudaDevAttrWarpSize, 99));
  STATUS("device.own_peer", cudaDeviceCanAccessPeer(&number, 0, 0));
  STATUS("device.own_link",
         cudaDeviceGetP2PAttribute(&number, cudaDevP2PAttrAccessSupported, 0, 0));
  STATUS("device.flags_unknown", cudaSetDeviceFlags(0x1000));
  STATUS("limit.stack_huge", cudaDeviceSetLimit(cudaLimitStackSize, 1 << 20));
  STATUS("stream.flags_unknown", cudaStreamCreateWithFlags(&made, 8));
  STATUS("stream.callback_flags", cudaStreamAddCallback(
                                      stream, [](cudaStream_t, cudaError_t, void*) {}, nullptr, 1));
  STATUS("stream.host_function_null", cudaLaunchHostFunc(stream, nullptr, nullptr));
  STATUS("stream.capture_mode_unknown", cudaStreamBeginCapture(stream, cudaStreamCaptureMode(7)));
  cudaStreamAttrValue attribute = {};
  STATUS("stream.attribute_of_launches",
         cudaStreamSetAttribute(stream, cudaLaunchAttributeCooperative, &attribute));
  STATUS("event.flags_unknown", cudaEventCreateWithFlags(&event, 0x80));
  STATUS("function.carveout_101",
         cudaFuncSetAttribute(set_int, cudaFuncAttributePreferredSharedMemoryCarveout, 101));
  STATUS("function.shared_negative",
         cudaFuncSetAttribute(set_int, cudaFuncAttributeMaxDynamicSharedMemorySize, -5));
  STATUS("function.available_shared",
         cudaOccupancyAvailableDynamicSMemPerBlock(&size, set_int, 1, 64));
  VALUE("function.available_shared.value", size);
  STATUS("function.available_never",
         cudaOccupancyAvailableDynamicSMemPerBlock(&size, set_int, 64, 1024));
}

void ask_of_nodes() {
  int seven = 7;
  void* arguments[] = {&device, &seven};
  cudaKernelNodeParams kernel = {(void*)set_int, 1, 1, 0, arguments, nullptr}, read;
  cudaMemsetParams fill = {device, 0, 3, 4, 4, 1};
  cudaGraph_t graph, parent;
  cudaGraphNode_t first, second, node;
  cudaGraphExec_t exec;
  STATUS("graph.flags_unknown", cudaGraphCreate(&graph, 1));
  cudaGraphCreate(&graph, 0);
  cudaGraphCreate(&parent, 0);
  cudaGraphAddMemsetNode(&first, graph, nullptr, 0, &fill);
  cudaGraphAddKernelNode(&second, graph, &first, 1, &kernel);
  STATUS("edge.again", add_edge(graph, first, second));
  STATUS("node.after_a_stranger", cudaGraphAddEmptyNode(&node, parent, &first, 1));
  STATUS("node.parameters_of_another_type", cudaGraphKernelNodeGetParams(first, &read));
  STATUS("node.set_another_type", cudaGraphMemsetNodeSetParams(second, &fill));
  STATUS("node.not_in_clone", cudaGraphNodeFindInClone(&node, first, parent));
  STATUS("child.add", cudaGraphAddChildGraphNode(&node, parent, nullptr, 0, graph));
  cudaGraphInstantiate(&exec, parent);
  cudaGraphLaunch(exec, stream);
  VALUE("child.value", value());
  cudaGraphInstantiate(&exec, graph);
  STATUS("disable", cudaGraphNodeSetEnabled(exec, second, 0));
  STATUS("upload", cudaGraphUpload(exec, stream));
  cudaGraphLaunch(exec, stream);
  VALUE("disable.value", value());
  fill.width = 2;
  STATUS("set_memset.narrower", cudaGraphExecMemsetNodeSetParams(exec, first, &fill));
  fill.height = 2;
  fill.pitch = 64;
  STATUS("set_memset.more_rows", cudaGraphExecMemsetNodeSetParams(exec, first, &fill));
  STATUS("cycle.edge", add_edge(graph, second, first));
  STATUS("cycle.instantiate", cudaGraphInstantiate(&exec, graph));

  const auto update = [](const char* label, auto before, auto after) {
    cudaGraphExec_t exec;
    cudaGraphExecUpdateResultInfo info;
    cudaGraphInstantiate(&exec, captured_in(stream, before));
    STATUS(label, cudaGraphExecUpdate(exec, captured_in(stream, after), &info));
  };
  const auto rows_to = [](int* to) {
    return [to] { cudaMemcpy2DAsync(to, 64, pinned, 64, 32, 4, cudaMemcpyDefault, stream); };
  };
  const auto copy_from = [](int* from) {
    return [from] { cudaMemcpyAsync(device, from, 16, cudaMemcpyDefault, stream); };
  };
  update("update.copy2d_address", rows_to(device), rows_to(device + 128));
  update("update.copy_source_kind", copy_from(pinned), copy_from(device + 64));
}

void ask_of_graph_memory() {
  const auto allocate = [] {
    cudaMallocAsync(&scratch, 256, stream);
    set_int<<<1, 1, 0, stream>>>(scratch, 11);
  };
  cudaGraph_t parent;
  cudaGraphNode_t node;
  cudaGraphExec_t exec, freeing;
  size_t one = 1;
  cudaGraph_t graph = captured_in(stream, allocate);
  cudaGraphCreate(&parent, 0);
  STATUS("memory.as_child", cudaGraphAddChildGraphNode(&node, parent, nullptr, 0, graph));
  cudaGraphGetRootNodes(graph, &node, &one);
  STATUS("memory.destroy_node", cudaGraphDestroyNode(node));

  graph = captured_in(stream, allocate);
  cudaGraphInstantiate(&exec, graph);
  cudaGraphExecDestroy(exec);
  STATUS("memory.instantiate_anew",
         cudaGraphInstantiate(&exec, graph, cudaGraphInstantiateFlagAutoFreeOnLaunch));
  STATUS("memory.free_before_launch", cudaFreeAsync(scratch, stream));
  cudaGraphLaunch(exec, stream);
  STATUS("memory.auto_free", cudaGraphLaunch(exec, stream));
  cudaStreamSynchronize(stream);
  STATUS("memory.free_now", cudaFree(scratch));
  STATUS("memory.launch_after_free", cudaGraphLaunch(exec, stream));
  cudaGraphExecDestroy(exec);
  cudaGraphDestroy(graph);
  cudaMemcpyAsync(device, scratch, 4, cudaMemcpyDefault, stream);
  VALUE("memory.outlives_graph", value());
  STATUS("memory.free_after_graph", cudaFree(scratch));

  cudaGraphInstantiate(&exec, captured_in(stream, allocate));
  STATUS(
      "memory.freeing_graph",
      cudaGraphInstantiate(&freeing, captured_in(stream, [] { cudaFreeAsync(scratch, stream); })));
  cudaGraphLaunch(exec, stream);
  STATUS("memory.freeing_graph.launch", cudaGraphLaunch(freeing, stream));
  STATUS("memory.freeing_graph.launch_again", cudaGraphLaunch(freeing, stream));
  STATUS("memory.launch_after_freeing_graph", cudaGraphLaunch(exec, stream));
  cudaStreamSynchronize(stream);
}

void ask_of_blas() {
  cublasHandle_t blas;
  cublasCreate(&blas);
  float* const x = reinterpret_cast<float*>(device);
  float* const host = reinterpret_cast<float*>(pinned);
  const float one = 1;
  const auto N = CUBLAS_OP_N;
  cudaMemset(device, 0, 1024);
  cudaDeviceSynchronize();
  host[2] = 5;
  STATUS("blas.set_vector_async", cublasSetVectorAsync(2, 4, host, 2, x, 1, stream));
  STATUS("blas.get_vector_async", cublasGetVectorAsync(2, 4, x, 1, host + 8, 1, stream));
  cudaStreamSynchronize(stream);
  VALUE("blas.vector_async.value", host[9]);
  STATUS("blas.set_matrix_rows_negative", cublasSetMatrix(-1, 2, 4, host, 4, x, 4));
  STATUS("blas.get_vector_size_zero", cublasGetVector(2, 0, x, 1, host, 1));
  STATUS("blas.gemm_in_place", cublasSgemm(blas, N, N, 2, 2, 2, &one, x, 2, x + 8, 2, &one, x, 2));
  STATUS("blas.ger_step_zero", cublasSger(blas, 2, 2, &one, x, 0, x, 1, x + 8, 2));
  STATUS("blas.gemv_result_step_zero",
         cublasSgemv(blas, N, 2, 2, &one, x, 2, x, 1, &one, x + 8, 0));
  cublasDestroy(blas);
}

void ask() {
  cudaMalloc(&device, 4096);
  cudaMemset(device, 0, 4096);
  cudaMallocHost(&pinned, 4096);
  memset(pinned, 0, 4096);
  cudaStreamCreate(&stream);
  ask_of_memory();
  ask_of_pools();
  ask_of_devices();
  ask_of_blas();
  ask_of_nodes();
  ask_of_graph_memory();
}

}  // namespace others_calls
