// Whole graphs: capturing, instantiating, updating and launching them.
#include <algorithm>
#include <utility>

#include "runtime/base/real_runtime.h"
#include "runtime/host/entry.h"

using namespace warpsim;

namespace {

cudaStreamCaptureStatus status_of(const Stream& stream) {
  if (!stream.capturing) return cudaStreamCaptureStatusNone;
  return stream.capturing.capture->invalidated ? cudaStreamCaptureStatusInvalidated
                                               : cudaStreamCaptureStatusActive;
}

cudaError_t capture_info(cudaStream_t handle, cudaStreamCaptureStatus* status,
                         unsigned long long* id, cudaGraph_t* graph, const cudaGraphNode_t** nodes,
                         const void** edge_data, size_t* count) {
  return api_call("cudaStreamGetCaptureInfo", [&](Runtime& rt) {
    const Stream& stream = rt.streams[handle];
    pointee(status) = status_of(stream);
    if (!stream.capturing) return;
    if (id != nullptr) *id = stream.capturing.capture->id;
    if (graph != nullptr) *graph = stream.capturing.capture->graph;
    if (nodes != nullptr) *nodes = stream.capturing.nodes.data();
    if (edge_data != nullptr) *edge_data = nullptr;
    if (count != nullptr) *count = stream.capturing.nodes.size();
  });
}

// Each node's dependencies, as positions in the order of creation.
std::vector<std::vector<std::ptrdiff_t>> topology_of(const Graph& graph) {
  std::map<cudaGraphNode_t, std::ptrdiff_t> positions;
  for (const auto& [handle, node] : graph.nodes) positions.emplace(handle, positions.size());
  std::vector<std::vector<std::ptrdiff_t>> topology;
  for (const auto& [handle, node] : graph.nodes) {
    auto& after = topology.emplace_back();
    for (cudaGraphNode_t earlier : node.after) after.push_back(positions[earlier]);
  }
  return topology;
}

cudaGraphExecUpdateResult update(Graph& graph, const Graph& source) {
  if (topology_of(graph) != topology_of(source)) return cudaGraphExecUpdateErrorTopologyChanged;
  const auto same_type = [](auto& a, auto& b) { return a.second.type == b.second.type; };
  if (!std::equal(graph.nodes.begin(), graph.nodes.end(), source.nodes.begin(), same_type)) {
    return cudaGraphExecUpdateErrorNodeTypeChanged;
  }
  const auto fits = [](auto& old, auto& updated) {
    return !old.second.task || updated.second.task->can_replace(*old.second.task);
  };
  if (!std::equal(graph.nodes.begin(), graph.nodes.end(), source.nodes.begin(), fits)) {
    return cudaGraphExecUpdateErrorParametersChanged;
  }
  auto newer = source.nodes.begin();
  for (auto& [handle, node] : graph.nodes) {
    node.task = newer->second.task;
    node.trace = newer->second.trace;
    node.memory = newer->second.memory;
    node.child = newer++->second.child;
  }
  return cudaGraphExecUpdateSuccess;
}

}  // namespace

cudaError_t cudaStreamBeginCapture(cudaStream_t stream, cudaStreamCaptureMode mode) {
  return api_call(__func__, [&](Runtime& rt) { rt.captures.begin(rt.streams[stream], mode); });
}

cudaError_t cudaStreamEndCapture(cudaStream_t stream, cudaGraph_t* graph) {
  return api_call(__func__, [&](Runtime& rt) {
    pointee(graph) = nullptr;
    *graph = rt.captures.end(rt.streams[stream]);
  });
}

cudaError_t cudaStreamIsCapturing(cudaStream_t stream, cudaStreamCaptureStatus* status) {
  return api_call(__func__, [&](Runtime& rt) { pointee(status) = status_of(rt.streams[stream]); });
}

cudaError_t cudaThreadExchangeStreamCaptureMode(cudaStreamCaptureMode* mode) {
  return api_query(__func__,
                   [&](Runtime&) { std::swap(pointee(mode), this_thread().capture_mode); });
}

WARPSIM_EXPORT_AS(cudaStreamGetCaptureInfo, capture_info_latest,
                  (cudaStream_t stream, cudaStreamCaptureStatus* status, unsigned long long* id,
                   cudaGraph_t* graph, const cudaGraphNode_t** nodes, const void** edge_data,
                   size_t* count)) {
  if (built_with_cuda_12())
    return capture_info(stream, status, id, nullptr, nullptr, nullptr, nullptr);
  return capture_info(stream, status, id, graph, nodes, edge_data, count);
}

WARPSIM_EXPORT_AS(cudaStreamGetCaptureInfo_v2, capture_info_12,
                  (cudaStream_t stream, cudaStreamCaptureStatus* status, unsigned long long* id,
                   cudaGraph_t* graph, const cudaGraphNode_t** nodes, size_t* count)) {
  return capture_info(stream, status, id, graph, nodes, nullptr, count);
}

cudaError_t cudaGraphCreate(cudaGraph_t* graph, unsigned flags) {
  return api_query(__func__, [&](Runtime& rt) {
    require(flags == 0, "the flags must be 0");
    pointee(graph) = rt.graphs.graphs.add(std::make_shared<Graph>());
  });
}

cudaError_t cudaGraphDestroy(cudaGraph_t graph) {
  return api_call(__func__, [&](Runtime& rt) { rt.graphs.destroy(graph); });
}

cudaError_t cudaGraphClone(cudaGraph_t* clone, cudaGraph_t original) {
  return api_call(__func__, [&](Runtime& rt) {
    const Graph& source = rt.graphs.graphs[original];
    source.refuse_with_memory("be cloned");
    pointee(clone) = rt.graphs.graphs.add(std::make_shared<Graph>());
    std::map<cudaGraphNode_t, cudaGraphNode_t> twins;
    for (const auto& [handle, node] : source.nodes) twins[handle] = rt.graphs.add_node(*clone, {});
    for (const auto& [handle, node] : source.nodes) {
      Node& twin = rt.graphs.node(twins[handle]) = node;
      twin.original = handle;
      for (cudaGraphNode_t& earlier : twin.after) earlier = twins[earlier];
    }
  });
}

cudaError_t cudaGraphNodeFindInClone(cudaGraphNode_t* twin, cudaGraphNode_t original,
                                     cudaGraph_t clone) {
  return api_call(__func__, [&](Runtime& rt) {
    const auto& nodes = rt.graphs.graphs[clone].nodes;
    const auto found = std::find_if(nodes.begin(), nodes.end(),
                                    [&](auto& entry) { return entry.second.original == original; });
    require(found != nodes.end(), "the graph has no clone of that node");
    pointee(twin) = found->first;
  });
}

cudaError_t cudaGraphInstantiate(cudaGraphExec_t* exec, cudaGraph_t handle,
                                 unsigned long long flags) {
  return api_call(__func__, [&](Runtime& rt) {
    rt.captures.refuse_unsafe_call();
    constexpr unsigned long long kKnown =
        cudaGraphInstantiateFlagAutoFreeOnLaunch | cudaGraphInstantiateFlagUpload |
        cudaGraphInstantiateFlagDeviceLaunch | cudaGraphInstantiateFlagUseNodePriority;
    cudaGraphExec_t& result = pointee(exec);
    Graph& graph = rt.graphs.graphs[handle];
    require((flags & ~kKnown) == 0, "there is no such flag");
    static_cast<void>(graph.in_order());
    if (!graph.instance.expired()) graph.refuse_with_memory("have two instances at once");
    const bool frees = (flags & cudaGraphInstantiateFlagAutoFreeOnLaunch) != 0;
    const auto instance = std::make_shared<GraphExec>(GraphExec{{graph.nodes, {}}, frees, {}});
    graph.instance = instance;
    result = rt.graphs.execs.add(instance);
  });
}

cudaError_t cudaGraphInstantiateWithFlags(cudaGraphExec_t* exec, cudaGraph_t graph,
                                          unsigned long long flags) {
  return cudaGraphInstantiate(exec, graph, flags);
}

cudaError_t cudaGraphExecDestroy(cudaGraphExec_t exec) {
  return api_call(__func__, [&](Runtime& rt) {
    rt.captures.refuse_unsafe_call();
    rt.graphs.execs.remove(exec);
  });
}

// Programs try an update, and instantiate again if it fails.
cudaError_t cudaGraphExecUpdate(cudaGraphExec_t exec, cudaGraph_t graph,
                                cudaGraphExecUpdateResultInfo* info) {
  return api_call(__func__, [&](Runtime& rt) {
    pointee(info) = {update(rt.graphs.execs[exec].graph, rt.graphs.graphs[graph]), nullptr,
                     nullptr};
    if (info->result != cudaGraphExecUpdateSuccess) decline(cudaErrorGraphExecUpdateFailure);
  });
}

cudaError_t cudaGraphUpload(cudaGraphExec_t exec, cudaStream_t stream) {
  return api_call(__func__, [&](Runtime& rt) {
    rt.graphs.execs[exec];
    rt.streams[stream];
  });
}

cudaError_t cudaGraphLaunch(cudaGraphExec_t exec, cudaStream_t handle) {
  return api_call(__func__, [&](Runtime& rt) {
    Stream& stream = rt.streams[handle];
    refuse_in_capture(stream);
    rt.streams.launch(rt.graphs.execs[exec], stream);
  });
}
