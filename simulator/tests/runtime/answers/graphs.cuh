// Graphs: nodes, updates and allocations.
#pragma once

#include "asking.cuh"

namespace graphs_calls {

__global__ void add(int* p, int v) { atomicAdd(p, v); }
__global__ void put(int* p, int v) { *p = v; }
static void CUDART_CB nothing(void*) {}
static int *d, *pinned;
static cudaStream_t s;
static int value() {
  int v;
  cudaDeviceSynchronize();
  cudaMemcpy(&v, d, 4, cudaMemcpyDeviceToHost);
  return v;
}
template <class F>
static cudaGraph_t captured(F f) {
  cudaGraph_t g = nullptr;
  cudaStreamBeginCapture(s, cudaStreamCaptureModeGlobal);
  f();
  cudaStreamEndCapture(s, &g);
  return g;
}
template <class F, class G>
static void update(const char* label, F f, G g) {
  cudaGraphExec_t x;
  cudaGraphInstantiate(&x, captured(f));
  cudaGraphExecUpdateResultInfo info = {};
  STATUS(label, cudaGraphExecUpdate(x, captured(g), &info));
  printf("%s.result %d\n", label, (int)info.result);
  cudaGraphExecDestroy(x);
}

void ask() {
  cudaMalloc(&d, 4096);
  cudaMemset(d, 0, 4096);
  cudaMallocHost(&pinned, 4096);
  memset(pinned, 0, 4096);
  cudaStreamCreate(&s);
  cudaGraph_t g;
  cudaGraphNode_t n, a, b, h;
  cudaGraphExec_t x = nullptr, y = nullptr;
  cudaGraphCreate(&g, 0);
  cudaMemsetParams m = {};
  m.dst = d;
  m.elementSize = 4;
  m.width = 16;
  m.value = 5;
  STATUS("memset.height_zero", cudaGraphAddMemsetNode(&n, g, nullptr, 0, &m));
  m.height = 1;
  m.width = 0;
  STATUS("memset.width_zero", cudaGraphAddMemsetNode(&n, g, nullptr, 0, &m));
  m.width = 4;
  m.dst = (char*)d + 1;
  STATUS("memset.misaligned", cudaGraphAddMemsetNode(&n, g, nullptr, 0, &m));
  m.dst = d;
  m.elementSize = 1;
  m.value = 0x1234;
  STATUS("memset.value_too_wide", cudaGraphAddMemsetNode(&n, g, nullptr, 0, &m));
  STATUS("copy1d.zero",
         cudaGraphAddMemcpyNode1D(&n, g, nullptr, 0, d, pinned, 0, cudaMemcpyHostToDevice));
  cudaMemcpy3DParms c = {};
  c.srcPtr = make_cudaPitchedPtr(pinned, 64, 64, 1);
  c.dstPtr = make_cudaPitchedPtr(d, 64, 64, 1);
  c.kind = cudaMemcpyHostToDevice;
  c.extent = {64, 0, 0};
  STATUS("copy3d.height_depth_zero", cudaGraphAddMemcpyNode(&n, g, nullptr, 0, &c));
  cudaGraphDestroy(g);  // never launched

  cudaGraphCreate(&g, 0);
  cudaGraphAddEmptyNode(&a, g, nullptr, 0);
  cudaGraphAddEmptyNode(&b, g, &a, 1);
  cudaGraphNode_t twice[2] = {a, a};
  STATUS("node.duplicate_dependency", cudaGraphAddEmptyNode(&n, g, twice, 2));
  cudaHostNodeParams hp = {nothing, nullptr};
  cudaGraphAddHostNode(&h, g, &b, 1, &hp);
  STATUS("instantiate", cudaGraphInstantiate(&x, g));
  STATUS("enable.empty_node", cudaGraphNodeSetEnabled(x, a, 0));
  STATUS("enable.host_node", cudaGraphNodeSetEnabled(x, h, 0));
  STATUS("instantiate.bad_flags", cudaGraphInstantiate(&y, g, 1ull << 20));
  size_t count = 0;
  cudaGraphNode_t room[8];
  STATUS("nodes.array_count_zero", cudaGraphGetNodes(g, room, &count));
  VALUE("nodes.array_count_zero.count", count);
  STATUS("edge.to_itself", add_edge(g, a, a));
  STATUS("destroy.null_graph", cudaGraphDestroy(nullptr));
  STATUS("destroy.null_exec", cudaGraphExecDestroy(nullptr));
  STATUS("launch.null_exec", cudaGraphLaunch(nullptr, s));

  update(
      "update.other_kernel", [] { add<<<1, 1, 0, s>>>(d, 1); }, [] { put<<<2, 1, 0, s>>>(d, 1); });
  update(
      "update.copy_direction", [] { cudaMemcpyAsync(d, pinned, 64, cudaMemcpyHostToDevice, s); },
      [] { cudaMemcpyAsync(pinned, d, 64, cudaMemcpyDeviceToHost, s); });
  update(
      "update.copy_size", [] { cudaMemcpyAsync(d, pinned, 64, cudaMemcpyHostToDevice, s); },
      [] { cudaMemcpyAsync(d, pinned, 128, cudaMemcpyHostToDevice, s); });
  update(
      "update.copy2d_shape",
      [] { cudaMemcpy2DAsync(d, 64, pinned, 64, 32, 4, cudaMemcpyHostToDevice, s); },
      [] { cudaMemcpy2DAsync(d, 64, pinned, 64, 16, 8, cudaMemcpyHostToDevice, s); });
  update(
      "update.memset2d_shape", [] { cudaMemset2DAsync(d, 64, 0, 32, 4, s); },
      [] { cudaMemset2DAsync(d, 64, 0, 16, 8, s); });
  update(
      "update.type", [] { add<<<1, 1, 0, s>>>(d, 1); }, [] { cudaMemsetAsync(d, 0, 4, s); });
  update(
      "update.more_nodes", [] { add<<<1, 1, 0, s>>>(d, 1); },
      [] {
        add<<<1, 1, 0, s>>>(d, 1);
        add<<<1, 1, 0, s>>>(d, 1);
      });
  cudaGraphCreate(&g, 0);
  cudaGraphAddMemcpyNode1D(&n, g, nullptr, 0, d, pinned, 64, cudaMemcpyHostToDevice);
  cudaGraphInstantiate(&x, g);
  STATUS("set_copy.direction",
         cudaGraphExecMemcpyNodeSetParams1D(x, n, pinned, d, 64, cudaMemcpyDeviceToHost));
  STATUS("set_copy.zero",
         cudaGraphExecMemcpyNodeSetParams1D(x, n, d, pinned, 0, cudaMemcpyHostToDevice));

  static int* t;
  g = captured([] {
    cudaMallocAsync(&t, 256, s);
    put<<<1, 1, 0, s>>>(t, 9);
    cudaMemcpyAsync(d, t, 4, cudaMemcpyDeviceToDevice, s);
    cudaFreeAsync(t, s);
  });
  count = 8;
  cudaGraphGetNodes(g, room, &count);
  unsigned types = 0;
  for (size_t i = 0; i < count; ++i) {
    cudaGraphNodeType type;
    cudaGraphNodeGetType(room[i], &type);
    types |= 1u << type;
  }
  VALUE("alloc.nodes", count);
  printf("alloc.types %x\n", types);
  cudaGraph_t clone;
  STATUS("alloc.clone", cudaGraphClone(&clone, g));
  STATUS("alloc.instantiate", cudaGraphInstantiate(&x, g));
  STATUS("alloc.instantiate_again", cudaGraphInstantiate(&y, g));
  STATUS("alloc.launch", cudaGraphLaunch(x, s));
  STATUS("alloc.launch_again", cudaGraphLaunch(x, s));
  VALUE("alloc.value", value());
  g = captured([] {
    cudaMallocAsync(&t, 256, s);
    put<<<1, 1, 0, s>>>(t, 9);
  });
  STATUS("unfreed.instantiate", cudaGraphInstantiate(&x, g));
  STATUS("unfreed.launch", cudaGraphLaunch(x, s));
  cudaStreamSynchronize(s);
  STATUS("unfreed.launch_again", cudaGraphLaunch(x, s));
  cudaStreamSynchronize(s);
  STATUS("unfreed.free", cudaFreeAsync(t, s));
  STATUS("unfreed.sync", cudaStreamSynchronize(s));
  // Allowed: allocate in the graph, free outside it, launch again.
  STATUS("freed_outside.launch_again", cudaGraphLaunch(x, s));
  STATUS("freed_outside.sync", cudaStreamSynchronize(s));
  STATUS("freed_outside.free", cudaFreeAsync(t, s));
  STATUS("freed_outside.sync_again", cudaStreamSynchronize(s));
  cudaFreeHost(pinned);
  cudaFree(d);
}

}  // namespace graphs_calls
