#include "observers/checks/race/releases.h"

#include <algorithm>

namespace warpsim {
namespace {

constexpr std::size_t kMaxNodes = std::size_t{1} << 20;
constexpr unsigned kWholeBlock = 0xFF;

std::uint64_t key_of(std::uint32_t block, unsigned warp) {
  return std::uint64_t{block} << 8 | warp;
}

}  // namespace

Release ReleaseGraph::add(const Node& node) {
  if (nodes_.size() == kMaxNodes) {
    nodes_.erase(nodes_.begin(), nodes_.begin() + kMaxNodes / 2);
    oldest_ += kMaxNodes / 2;
  }
  nodes_.push_back(node);
  return next() - 1;
}

Release ReleaseGraph::join(Release one, Release other) {
  const Release earlier = std::min(one, other);
  const Release later = std::max(one, other);
  if (earlier < oldest_ || earlier == later) return later;
  const Node& node = (*this)[later];
  return node.left == earlier || node.right == earlier ? later : add({one, other});
}

void View::acquire(ReleaseGraph& graph, Release release) {
  if (release == 0 || seen_.count(release) != 0) return;
  all_ = graph.join(all_, release);
  visit_later(release);
}

void View::visit_later(Release release) {
  if (release != 0 && seen_.insert(release).second) unvisited_.push(release);
}

bool View::search(const ReleaseGraph& graph, const Stamp& stamp) {
  if (stamp.next_release < graph.oldest()) return true;  // too old to judge
  const auto passed = [&](unsigned warp, std::uint32_t moment) {
    const auto known = before_.find(key_of(stamp.block, warp));
    return known != before_.end() && moment < known->second;
  };
  while (!passed(kWholeBlock, stamp.epoch) && !passed(stamp.warp, stamp.time)) {
    if (unvisited_.empty() || unvisited_.top() < stamp.next_release) return false;
    const ReleaseGraph::Node& node = graph[unvisited_.top()];
    unvisited_.pop();
    visit_later(node.left);
    visit_later(node.right);
    if (node.time == 0) continue;
    std::uint32_t& epoch = before_[key_of(node.block, kWholeBlock)];
    epoch = std::max(epoch, node.epoch);
    std::uint32_t& time = before_[key_of(node.block, node.warp)];
    time = std::max(time, node.time);
  }
  return true;
}

}  // namespace warpsim
