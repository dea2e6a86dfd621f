// CUDA graphs: tasks with the order between them, to be issued again and again.
#pragma once

#include <cstddef>
#include <map>
#include <memory>
#include <vector>

#include "runtime/base/handles.h"
#include "runtime/graphs/graph_memory.h"
#include "runtime/work/work.h"

namespace warpsim {

struct Graph;
struct GraphExec;
using Nodes = std::vector<cudaGraphNode_t>;

struct Node {
  cudaGraphNodeType type = cudaGraphNodeTypeEmpty;
  TaskPtr task;
  Trace trace;
  Nodes after;
  std::shared_ptr<const Graph> child;   // in place of a task
  std::shared_ptr<GraphMemory> memory;  // that it allocates or frees
  cudaGraphNode_t original = nullptr;   // of a clone
  bool enabled = true;
};

Node node_for(TaskPtr task, Trace trace, Nodes after);

struct Graph {
  std::map<cudaGraphNode_t, Node> nodes;  // in the order they were made
  std::weak_ptr<GraphExec> instance;      // the latest

  Node& node(cudaGraphNode_t handle);
  // Fails if it allocates or frees. `action` is such as "be cloned".
  void refuse_with_memory(const char* action) const;
  // Each node after those it depends on. Fails on a cycle.
  [[nodiscard]] Nodes in_order() const;
  // Issues the nodes after `start`, and returns work that follows them all.
  [[nodiscard]] WorkPtr issue(Queue& queue, const Works& start, int device, int stream) const;
};

struct GraphExec {
  Graph graph;  // a copy, under the same node handles
  bool frees_on_launch = false;
  Works last_launch;

  // Accounts for what one launch allocates and frees, or fails and changes nothing.
  void take_memory() const;
};

class Graphs {
 public:
  Handles<cudaGraph_t, Graph> graphs{"graph", cudaErrorInvalidValue};
  Handles<cudaGraphExec_t, GraphExec> execs{"executable graph", cudaErrorInvalidValue};

  cudaGraphNode_t add_node(cudaGraph_t graph, Node node);
  Graph& owner_of(cudaGraphNode_t node);
  Node& node(cudaGraphNode_t handle) { return owner_of(handle).node(handle); }
  void destroy(cudaGraph_t graph);

  std::shared_ptr<GraphMemory> add_memory(Memory& memory, Buffer& buffer);
  // Null unless the buffer is a graph's.
  [[nodiscard]] std::shared_ptr<GraphMemory> memory_of(const Buffer& buffer) const;

 private:
  std::map<cudaGraphNode_t, cudaGraph_t> owners_;
  std::map<std::uint64_t, std::weak_ptr<GraphMemory>> memories_;  // by the buffer's serial number
};

}  // namespace warpsim
