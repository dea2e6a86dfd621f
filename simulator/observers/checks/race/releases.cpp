#include "observers/checks/race/releases.h"

#include <algorithm>
#include <utility>

namespace warpsim {
namespace {

constexpr unsigned kWholeBlock = 0xFF, kWholeWarp = kWarpSize;
constexpr std::size_t kMaxGroups = std::size_t{2} * kWarpSize;

std::uint64_t key_of(std::uint32_t block, unsigned warp, unsigned lane = kWholeWarp,
                     bool loads_only = false) {
  return std::uint64_t{block} << 16 | warp << 8 | lane << 1 | (loads_only ? 1 : 0);
}

}  // namespace

Release ReleaseGraph::add(const Node& node) {
  if (nodes_.size() == capacity_) {
    nodes_.erase(nodes_.begin(), nodes_.begin() + static_cast<std::ptrdiff_t>(capacity_ / 2));
    oldest_ += capacity_ / 2;
  }
  nodes_.push_back(node);
  return next() - 1;
}

Release ReleaseGraph::join(Release one, Release other) {
  const auto [earlier, later] = std::minmax(one, other);
  if (earlier < oldest_ || earlier == later) return later;
  const Node& node = (*this)[later];
  if (node.left == earlier || node.right == earlier) return later;
  Release& known = recent_joins_[(earlier * 31 + later) % recent_joins_.size()];
  const bool again =
      known > later && (*this)[known].left == earlier && (*this)[known].right == later;
  return again ? known : known = add({earlier, later});
}

void View::acquire(ReleaseGraph& graph, Release release) {
  if (release == 0 || seen_.count(release) != 0) return;
  all_ = graph.join(all_, release);
  visit_later(release);
}

void View::visit_later(Release release) {
  if (release != 0 && seen_.insert(release).second) unvisited_.push(release);
}

void View::visit(const ReleaseGraph::Node& node) {
  const auto raise = [&](std::uint64_t key, std::uint32_t moment) {
    std::uint32_t& known = before_[key];
    known = std::max(known, moment);
  };
  visit_later(node.left);
  visit_later(node.right);
  if (node.epoch != 0) raise(key_of(node.block, kWholeBlock), node.epoch);
  if (node.lanes == kAllLanes) {
    return raise(key_of(node.block, node.warp, kWholeWarp, node.loads_only), node.time);
  }
  for (const unsigned lane : EachLane(node.lanes)) {
    raise(key_of(node.block, node.warp, lane, node.loads_only), node.time);
  }
}

bool View::has_passed(const Stamp& stamp, LaneMask earlier) const {
  const auto passed = [&](std::uint64_t key, std::uint32_t moment) {
    const auto known = before_.find(key);
    return known != before_.end() && moment < known->second;
  };
  const auto passed_in = [&](unsigned lane) {
    return passed(key_of(stamp.block, stamp.warp, lane), stamp.time) ||
           (stamp.kind == AccessKind::kLoad &&
            passed(key_of(stamp.block, stamp.warp, lane, true), stamp.time));
  };
  if (passed(key_of(stamp.block, kWholeBlock), stamp.epoch) || passed_in(kWholeWarp)) return true;
  for (const unsigned lane : EachLane(earlier)) {
    if (passed_in(lane)) return true;
  }
  return false;
}

bool View::search(const ReleaseGraph& graph, const Stamp& stamp, LaneMask earlier) {
  if (has_passed(stamp, earlier) || graph.is_too_old(stamp)) return true;
  while (!unvisited_.empty() && unvisited_.top() >= stamp.next_release) {
    const ReleaseGraph::Node& node = graph[unvisited_.top()];
    unvisited_.pop();
    visit(node);
    if (node.block == stamp.block && node.time != 0 && has_passed(stamp, earlier)) return true;
  }
  return false;
}

void LaneViews::acquire(ReleaseGraph& graph, LaneMask lanes, Release release) {
  if (lanes == 0 || release == 0) return;
  for (Group& group : groups_) {
    if (group.lanes == lanes) return group.view.acquire(graph, release);
  }
  groups_.push_back({lanes, {}});
  groups_.back().view.acquire(graph, release);
  if (groups_.size() > kMaxGroups) split_into_lanes(graph);
}

void LaneViews::acquire(ReleaseGraph& graph, LaneMask lanes, const LaneViews& other) {
  for (const Group& group : other.groups_) acquire(graph, lanes & group.lanes, group.view.all());
}

void LaneViews::split_into_lanes(ReleaseGraph& graph) {
  for (const Group& group : std::exchange(groups_, {})) {
    for (const unsigned lane : EachLane(group.lanes)) {
      acquire(graph, lane_bit(lane), group.view.all());
    }
  }
}

void LaneViews::share(ReleaseGraph& graph, LaneMask members) {
  Release unshared = 0;
  for (const Group& group : groups_) {
    const LaneMask inside = group.lanes & members;
    if (inside != 0 && inside != members) unshared = graph.join(unshared, group.view.all());
  }
  if (unshared == 0) return;
  const auto is_covered = [&](const Group& group) {
    return group.lanes != members && (group.lanes & ~members) == 0;
  };
  groups_.erase(std::remove_if(groups_.begin(), groups_.end(), is_covered), groups_.end());
  acquire(graph, members, unshared);
}

Release LaneViews::of(ReleaseGraph& graph, LaneMask lanes) const {
  Release all = 0;
  for (const Group& group : groups_) {
    if ((group.lanes & lanes) != 0) all = graph.join(all, group.view.all());
  }
  return all;
}

bool LaneViews::includes(const ReleaseGraph& graph, const Stamp& stamp, LaneMask earlier,
                         LaneMask lanes) {
  return std::any_of(groups_.begin(), groups_.end(), [&](Group& group) {
    return (group.lanes & lanes) != 0 && group.view.includes(graph, stamp, earlier);
  });
}

}  // namespace warpsim
