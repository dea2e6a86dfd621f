#include "runtime/graphs/graph.h"
#include "runtime/work/queue.h"

#include <algorithm>
#include <utility>

namespace warpsim {
namespace {

cudaGraphNodeType node_type(const Task& task) {
  using Kind = Operation::Kind;
  if (task.is(Kind::kKernel) || task.is(Kind::kLibraryCall)) return cudaGraphNodeTypeKernel;
  if (task.is(Kind::kCopy)) return cudaGraphNodeTypeMemcpy;
  if (task.is(Kind::kMemset)) return cudaGraphNodeTypeMemset;
  return task.is(Kind::kHostFunction) ? cudaGraphNodeTypeHost : cudaGraphNodeTypeEmpty;
}

}  // namespace

Node node_for(TaskPtr task, Trace trace, Nodes after) {
  Node node;
  node.type = node_type(*task);
  node.task = std::move(task);
  node.trace = std::move(trace);
  node.after = std::move(after);
  return node;
}

Node& Graph::node(cudaGraphNode_t handle) {
  const auto known = nodes.find(handle);
  require(known != nodes.end(), "the node is not one of this graph");
  return known->second;
}

void Graph::refuse_with_memory(const char* action) const {
  const auto has_memory = [](const auto& entry) { return entry.second.memory != nullptr; };
  if (std::none_of(nodes.begin(), nodes.end(), has_memory)) return;
  fail(cudaErrorNotSupported, std::string("a graph that allocates or frees cannot ") + action,
       "Allocate before the capture, and free after the last launch.");
}

Nodes Graph::in_order() const {
  std::map<cudaGraphNode_t, std::size_t> waits_for;
  std::map<cudaGraphNode_t, Nodes> followers;
  Nodes order;
  for (const auto& [handle, node] : nodes) {
    waits_for[handle] = node.after.size();
    for (cudaGraphNode_t earlier : node.after) followers[earlier].push_back(handle);
    if (node.after.empty()) order.push_back(handle);
  }
  for (std::size_t i = 0; i < order.size(); ++i) {
    for (cudaGraphNode_t follower : followers[order[i]]) {
      if (--waits_for[follower] == 0) order.push_back(follower);
    }
  }
  require(order.size() == nodes.size(), "the graph's dependencies form a cycle");
  return order;
}

WorkPtr Graph::issue(Queue& queue, const Works& start, int device, int stream) const {
  static const auto& nothing = *new TaskPtr(std::make_shared<Task>());
  const auto issue_one = [&](const TaskPtr& task, const Trace& trace, Works after) {
    Work work = work_for(task, trace, device, stream, std::move(after));
    work.from_graph = true;
    return queue.issue(std::move(work));
  };
  std::map<cudaGraphNode_t, WorkPtr> issued;
  Works all = start;
  for (cudaGraphNode_t handle : in_order()) {
    const Node& node = nodes.at(handle);
    Works after = node.after.empty() ? start : Works();
    for (cudaGraphNode_t earlier : node.after) after.push_back(issued[earlier]);
    issued[handle] = node.child ? node.child->issue(queue, after, device, stream)
                                : issue_one(node.enabled ? node.task : nothing, node.trace, after);
    all.push_back(issued[handle]);
  }
  return issue_one(nothing, {}, all);
}

void GraphExec::take_memory() const {
  std::map<GraphMemory*, bool> allocated;
  for (const auto& [handle, node] : graph.nodes) {
    if (!node.memory) continue;
    bool& is = allocated.try_emplace(node.memory.get(), node.memory->allocated()).first->second;
    const bool allocates = node.type == cudaGraphNodeTypeMemAlloc;
    if (allocates && is && !frees_on_launch) {
      fail(cudaErrorInvalidValue,
           label(node.memory->buffer()) + " of the graph's last launch has not been freed",
           "Free it in the graph or between launches, or instantiate the graph with "
           "cudaGraphInstantiateFlagAutoFreeOnLaunch.");
    }
    if (!allocates && !is) {
      fail(cudaErrorInvalidValue,
           "the graph frees " + label(node.memory->buffer()) + ", which is not allocated now",
           "Launch the graph that allocates it first.");
    }
    is = allocates;
  }
  for (const auto& [memory, is] : allocated) memory->set_allocated(is);
}

cudaGraphNode_t Graphs::add_node(cudaGraph_t graph, Node node) {
  Graph& owner = graphs[graph];
  for (cudaGraphNode_t earlier : node.after) {
    owner.node(earlier);
    require(std::count(node.after.begin(), node.after.end(), earlier) == 1,
            "a dependency is listed twice");
  }
  auto* const handle = static_cast<cudaGraphNode_t>(new_handle());
  owner.nodes[handle] = std::move(node);
  owners_[handle] = graph;
  return handle;
}

Graph& Graphs::owner_of(cudaGraphNode_t node) {
  const auto known = owners_.find(node);
  require(known != owners_.end(), "the node was never created, or its graph has been destroyed");
  return graphs[known->second];
}

void Graphs::destroy(cudaGraph_t graph) {
  for (const auto& [handle, node] : graphs[graph].nodes) owners_.erase(handle);
  graphs.remove(graph);
}

std::shared_ptr<GraphMemory> Graphs::add_memory(Memory& memory, Buffer& buffer) {
  auto added = std::make_shared<GraphMemory>(memory, buffer);
  memories_[buffer.serial] = added;
  return added;
}

std::shared_ptr<GraphMemory> Graphs::memory_of(const Buffer& buffer) const {
  const auto known = memories_.find(buffer.serial);
  return known != memories_.end() ? known->second.lock() : nullptr;
}

}  // namespace warpsim
