// What fences have published, and what a warp or a block has come to know of that.
//
// A vector clock would have an entry for every block, and copying one at each atomic takes time
// that grows with the square of the grid. So releases form a graph, which a View walks lazily and
// only as far back as the access that it is asked about.
#pragma once

#include <cstdint>
#include <queue>
#include <unordered_map>
#include <unordered_set>
#include <vector>

#include "observers/checks/race/stamp.h"

namespace warpsim {

// A set of accesses, as a node of the graph. Later ones have higher numbers, and 0 is empty.
using Release = std::uint32_t;

class ReleaseGraph {
 public:
  // Its two parents' accesses, its block's before `epoch`, and its warp's before `time`.
  struct Node {
    Release left = 0, right = 0;
    std::uint32_t block = 0, epoch = 0, time = 0;
    std::uint8_t warp = 0;
  };

  Release add(const Node& node);
  Release join(Release one, Release other);

  [[nodiscard]] bool empty() const { return nodes_.empty(); }
  [[nodiscard]] Release oldest() const { return oldest_; }
  [[nodiscard]] Release next() const { return oldest_ + nodes_.size(); }
  const Node& operator[](Release release) const { return nodes_[release - oldest_]; }

 private:
  Release oldest_ = 1;  // earlier ones are forgotten
  std::vector<Node> nodes_;
};

class View {
 public:
  void acquire(ReleaseGraph& graph, Release release);
  bool includes(const ReleaseGraph& graph, const Stamp& stamp) {
    return all_ != 0 && search(graph, stamp);
  }
  void clear() {
    if (all_ != 0) *this = View();
  }
  [[nodiscard]] Release all() const { return all_; }

 private:
  bool search(const ReleaseGraph& graph, const Stamp& stamp);
  void visit_later(Release release);

  Release all_ = 0;
  std::priority_queue<Release> unvisited_;
  std::unordered_set<Release> seen_;
  std::unordered_map<std::uint64_t, std::uint32_t> before_;  // by block, or by block and warp
};

}  // namespace warpsim
