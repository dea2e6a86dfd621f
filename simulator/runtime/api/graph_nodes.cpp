// Building a graph node by node, changing its nodes, and looking at them.
#include <algorithm>

#include "runtime/base/real_runtime.h"
#include "runtime/buffers/copies.h"
#include "runtime/buffers/fills.h"
#include "runtime/host/entry.h"
#include "runtime/kernels/kernel_task.h"
#include "runtime/work/tasks.h"

using namespace warpsim;

namespace {

using MakeTask = std::function<TaskPtr(Runtime&)>;

MakeTask task_for(const cudaKernelNodeParams* p) {
  return [p](Runtime& rt) {
    const LaunchShape shape{pointee(p).gridDim, p->blockDim, p->sharedMemBytes};
    return std::make_shared<KernelTask>(
        rt, rt.repeats, rt.modules.kernel(p->func, this_thread().device), shape, p->kernelParams);
  };
}

MakeTask task_for(const cudaMemcpy3DParms* p) {
  return [p](Runtime& rt) { return Copy(rt, pointee(p)).graph_task(); };
}

MakeTask task_for(void* to, const void* from, size_t bytes, cudaMemcpyKind kind) {
  return [=](Runtime& rt) { return Copy(rt, {to}, {from}, {bytes}, kind).graph_task(); };
}

MakeTask task_for(const cudaMemsetParams* p) {
  return [p](Runtime& rt) { return Fill(rt, pointee(p)).task(); };
}

MakeTask task_for(const cudaHostNodeParams* p) {
  return [p](Runtime& rt) {
    const auto [function, data] = pointee(p);
    return host_task(rt.idle_runner, function, data);
  };
}

Nodes list_of(const cudaGraphNode_t* nodes, size_t count) {
  require(nodes != nullptr || count == 0, "the list of nodes is null");
  return {nodes, nodes + count};
}

cudaError_t add(const char* call, cudaGraphNode_t* node, cudaGraph_t graph,
                const cudaGraphNode_t* after, size_t count, const MakeTask& make) {
  return api_call(call, [&](Runtime& rt) {
    pointee(node) =
        rt.graphs.add_node(graph, node_for(make(rt), capture_trace(), list_of(after, count)));
  });
}

// In the executable graph, if there is one.
cudaError_t change(const char* call, std::optional<cudaGraphExec_t> exec, cudaGraphNode_t handle,
                   const MakeTask& make) {
  return api_call(call, [&](Runtime& rt) {
    Node& node = exec ? rt.graphs.execs[*exec].graph.node(handle) : rt.graphs.node(handle);
    Node changed = node_for(make(rt), capture_trace(), node.after);
    require(changed.type == node.type, "the node is of another type");
    require(!exec || changed.task->can_replace(*node.task),
            "an executable graph's node cannot change its direction, or the shape of several rows");
    node.task = changed.task;
    node.trace = changed.trace;
  });
}

// With no array, the API only counts.
void give(const Nodes& nodes, cudaGraphNode_t* array, size_t* count) {
  const size_t room = pointee(count);
  require(array == nullptr || room > 0, "the array has no room");
  *count = array == nullptr ? nodes.size() : std::min(room, nodes.size());
  for (size_t i = 0; array != nullptr && i < room; ++i) array[i] = i < *count ? nodes[i] : nullptr;
}

// CUDA 13 put a pointer to the edges' data before the last argument.
template <class T>
T last_argument(T in_12, T in_13) {
  return built_with_cuda_12() ? in_12 : in_13;
}

}  // namespace

cudaError_t cudaGraphAddKernelNode(cudaGraphNode_t* node, cudaGraph_t graph,
                                   const cudaGraphNode_t* after, size_t count,
                                   const cudaKernelNodeParams* p) {
  return add(__func__, node, graph, after, count, task_for(p));
}

cudaError_t cudaGraphAddMemcpyNode(cudaGraphNode_t* node, cudaGraph_t graph,
                                   const cudaGraphNode_t* after, size_t count,
                                   const cudaMemcpy3DParms* p) {
  return add(__func__, node, graph, after, count, task_for(p));
}

cudaError_t cudaGraphAddMemcpyNode1D(cudaGraphNode_t* node, cudaGraph_t graph,
                                     const cudaGraphNode_t* after, size_t count, void* to,
                                     const void* from, size_t bytes, cudaMemcpyKind kind) {
  return add(__func__, node, graph, after, count, task_for(to, from, bytes, kind));
}

cudaError_t cudaGraphAddMemsetNode(cudaGraphNode_t* node, cudaGraph_t graph,
                                   const cudaGraphNode_t* after, size_t count,
                                   const cudaMemsetParams* p) {
  return add(__func__, node, graph, after, count, task_for(p));
}

cudaError_t cudaGraphAddHostNode(cudaGraphNode_t* node, cudaGraph_t graph,
                                 const cudaGraphNode_t* after, size_t count,
                                 const cudaHostNodeParams* p) {
  return add(__func__, node, graph, after, count, task_for(p));
}

cudaError_t cudaGraphAddEmptyNode(cudaGraphNode_t* node, cudaGraph_t graph,
                                  const cudaGraphNode_t* after, size_t count) {
  return add(__func__, node, graph, after, count,
             [](Runtime&) { return std::make_shared<Task>(); });
}

cudaError_t cudaGraphAddChildGraphNode(cudaGraphNode_t* node, cudaGraph_t graph,
                                       const cudaGraphNode_t* after, size_t count,
                                       cudaGraph_t child) {
  return api_call(__func__, [&](Runtime& rt) {
    rt.graphs.graphs[child].refuse_with_memory("be a child");
    Node parent;
    parent.type = cudaGraphNodeTypeGraph;
    parent.after = list_of(after, count);
    parent.child = std::make_shared<Graph>(rt.graphs.graphs[child]);
    pointee(node) = rt.graphs.add_node(graph, parent);
  });
}

cudaError_t cudaGraphDestroyNode(cudaGraphNode_t handle) {
  return api_call(__func__, [&](Runtime& rt) {
    Graph& graph = rt.graphs.owner_of(handle);
    graph.refuse_with_memory("lose a node");
    require(graph.nodes.erase(handle) != 0, "the node has been destroyed");
    for (auto& [other, node] : graph.nodes) {
      node.after.erase(std::remove(node.after.begin(), node.after.end(), handle), node.after.end());
    }
  });
}

WARPSIM_EXPORT_AS(cudaGraphAddDependencies, add_dependencies,
                  (cudaGraph_t handle, const cudaGraphNode_t* from, const cudaGraphNode_t* to,
                   size_t fourth, size_t fifth)) {
  return api_call("cudaGraphAddDependencies", [&](Runtime& rt) {
    Graph& graph = rt.graphs.graphs[handle];
    for (size_t i = 0; i < last_argument(fourth, fifth); ++i) {
      graph.node(pointee(from + i));
      Nodes& after = graph.node(pointee(to + i)).after;
      require(from[i] != to[i], "a node cannot depend on itself");
      require(std::count(after.begin(), after.end(), from[i]) == 0,
              "the dependency exists already");
      after.push_back(from[i]);
    }
  });
}

cudaError_t cudaGraphKernelNodeSetParams(cudaGraphNode_t node, const cudaKernelNodeParams* p) {
  return change(__func__, {}, node, task_for(p));
}

cudaError_t cudaGraphMemcpyNodeSetParams(cudaGraphNode_t node, const cudaMemcpy3DParms* p) {
  return change(__func__, {}, node, task_for(p));
}

cudaError_t cudaGraphMemsetNodeSetParams(cudaGraphNode_t node, const cudaMemsetParams* p) {
  return change(__func__, {}, node, task_for(p));
}

cudaError_t cudaGraphExecKernelNodeSetParams(cudaGraphExec_t exec, cudaGraphNode_t node,
                                             const cudaKernelNodeParams* p) {
  return change(__func__, exec, node, task_for(p));
}

cudaError_t cudaGraphExecMemcpyNodeSetParams(cudaGraphExec_t exec, cudaGraphNode_t node,
                                             const cudaMemcpy3DParms* p) {
  return change(__func__, exec, node, task_for(p));
}

cudaError_t cudaGraphExecMemcpyNodeSetParams1D(cudaGraphExec_t exec, cudaGraphNode_t node, void* to,
                                               const void* from, size_t bytes,
                                               cudaMemcpyKind kind) {
  return change(__func__, exec, node, task_for(to, from, bytes, kind));
}

cudaError_t cudaGraphExecMemsetNodeSetParams(cudaGraphExec_t exec, cudaGraphNode_t node,
                                             const cudaMemsetParams* p) {
  return change(__func__, exec, node, task_for(p));
}

cudaError_t cudaGraphExecHostNodeSetParams(cudaGraphExec_t exec, cudaGraphNode_t node,
                                           const cudaHostNodeParams* p) {
  return change(__func__, exec, node, task_for(p));
}

cudaError_t cudaGraphNodeSetEnabled(cudaGraphExec_t exec, cudaGraphNode_t node, unsigned enabled) {
  return api_call(__func__, [&](Runtime& rt) {
    Node& target = rt.graphs.execs[exec].graph.node(node);
    require(target.type == cudaGraphNodeTypeKernel || target.type == cudaGraphNodeTypeMemcpy ||
                target.type == cudaGraphNodeTypeMemset,
            "only a kernel, a copy or a memset can be disabled");
    target.enabled = enabled != 0;
  });
}

cudaError_t cudaGraphKernelNodeGetParams(cudaGraphNode_t node, cudaKernelNodeParams* p) {
  return api_call(__func__, [&](Runtime& rt) {
    const auto* kernel = dynamic_cast<const KernelTask*>(rt.graphs.node(node).task.get());
    require(kernel != nullptr, "the node is not a kernel of the program's");
    pointee(p) = kernel->node_parameters();
  });
}

cudaError_t cudaGraphNodeGetType(cudaGraphNode_t node, cudaGraphNodeType* type) {
  return api_call(__func__, [&](Runtime& rt) { pointee(type) = rt.graphs.node(node).type; });
}

cudaError_t cudaGraphGetNodes(cudaGraph_t graph, cudaGraphNode_t* array, size_t* count) {
  return api_call(__func__, [&](Runtime& rt) {
    Nodes nodes;
    for (const auto& [handle, node] : rt.graphs.graphs[graph].nodes) nodes.push_back(handle);
    give(nodes, array, count);
  });
}

cudaError_t cudaGraphGetRootNodes(cudaGraph_t graph, cudaGraphNode_t* array, size_t* count) {
  return api_call(__func__, [&](Runtime& rt) {
    Nodes roots;
    for (const auto& [handle, node] : rt.graphs.graphs[graph].nodes) {
      if (node.after.empty()) roots.push_back(handle);
    }
    give(roots, array, count);
  });
}

WARPSIM_EXPORT_AS(cudaGraphGetEdges, get_edges,
                  (cudaGraph_t graph, cudaGraphNode_t* from, cudaGraphNode_t* to, size_t* fourth,
                   size_t* fifth)) {
  return api_call("cudaGraphGetEdges", [&](Runtime& rt) {
    Nodes sources;
    Nodes targets;
    for (const auto& [handle, node] : rt.graphs.graphs[graph].nodes) {
      sources.insert(sources.end(), node.after.begin(), node.after.end());
      targets.resize(sources.size(), handle);
    }
    size_t* const count = last_argument(fourth, fifth);
    size_t room = pointee(count);
    give(sources, from, &room);
    give(targets, to, count);
    constexpr size_t kEdgeDataBytes = 8;  // all zero for an ordinary edge
    if (fourth != count && fourth != nullptr)
      std::fill_n(reinterpret_cast<char*>(fourth), *count * kEdgeDataBytes, 0);
  });
}
