// CUDA graphs: tasks with the order between them, to be issued again and again.
#pragma once

#include <cstddef>
#include <map>
#include <memory>
#include <vector>

#include "runtime/base/handles.h"
#include "runtime/work/work.h"

namespace warpsim {

struct Graph;
using Nodes = std::vector<cudaGraphNode_t>;

struct Node {
  cudaGraphNodeType type = cudaGraphNodeTypeEmpty;
  TaskPtr task;
  Trace trace;
  Nodes after;
  std::shared_ptr<const Graph> child;  // in place of a task
  cudaGraphNode_t original = nullptr;  // of a clone
  bool enabled = true;
};

Node node_for(TaskPtr task, Trace trace, Nodes after);

struct Graph {
  std::map<cudaGraphNode_t, Node> nodes;  // in the order they were made

  Node& node(cudaGraphNode_t handle);
  // Each node after those it depends on. Fails on a cycle.
  [[nodiscard]] Nodes in_order() const;
  // Issues the nodes after `start`, and returns work that follows them all.
  [[nodiscard]] WorkPtr issue(Queue& queue, const Works& start, int device, int stream) const;
};

struct GraphExec {
  Graph graph;  // a copy, under the same node handles
  Works last_launch;
};

class Graphs {
 public:
  Handles<cudaGraph_t, Graph> graphs{"graph", cudaErrorInvalidValue};
  Handles<cudaGraphExec_t, GraphExec> execs{"executable graph", cudaErrorInvalidValue};

  cudaGraphNode_t add_node(cudaGraph_t graph, Node node);
  Graph& owner_of(cudaGraphNode_t node);
  Node& node(cudaGraphNode_t handle) { return owner_of(handle).node(handle); }
  void destroy(cudaGraph_t graph);

 private:
  std::map<cudaGraphNode_t, cudaGraph_t> owners_;
};

}  // namespace warpsim
