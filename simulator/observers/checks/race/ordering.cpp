#include "observers/checks/race/ordering.h"

#include <algorithm>
#include <utility>

namespace warpsim {

void HappensBefore::on_block_start(const Block& block) {
  watch_[block].epoch = 0;
  watch_[block].cluster_phases_seen = 0;
  watch_[block].view.clear();
  watch_[block].arrivals = {};
  for (const Warp& warp : block.warps) {
    watch_[warp].view.clear();
    watch_[warp].fenced = {};
  }
}

void HappensBefore::on_warp_sync(const Warp& warp, bool orders_stores) {
  WarpShadow& own = watch_[warp];
  const Exchange& exchange = warp.exchange;
  const std::uint32_t now = ++own.time;
  for (LaneMask rest = exchange.present; rest != 0;) {
    const LaneMask members = exchange.members[first_lane(rest)] | lane_bit(first_lane(rest));
    rest &= ~members;
    for (LaneOrder* order : {&own.load_order, &own.store_order}) {
      if ((warp.live & ~members) == 0) {
        order->join_all(now);
      } else {
        order->join(members, now);
      }
      if (!orders_stores) break;
    }
  }
}

// All that the warp has done, and all that it knows to have been done.
Release HappensBefore::release(const Warp& warp) {
  WarpShadow& own = watch_[warp];
  const Release acquired = graph_.join(own.view.all(), watch_[*warp.block].view.all());
  ++own.time;
  const Stamp stamp = now(warp);
  return graph_.add(
      {acquired, own.fenced.for_block, stamp.block, stamp.epoch, stamp.time, stamp.warp});
}

void HappensBefore::on_fence(const Warp& warp, bool block_scope) {
  Fenced& fenced = watch_[warp].fenced;
  fenced.for_block = release(warp);
  if (!block_scope) fenced.for_grid = fenced.for_block;
}

void HappensBefore::on_barrier_arrival(const Warp& warp, unsigned number) {
  if (warp.block->barriers[number].expected == 0) return;
  Release& arrivals = watch_[*warp.block].arrivals[number];
  arrivals = graph_.join(arrivals, release(warp));
}

bool HappensBefore::on_barrier_complete(const Block& block, unsigned number) {
  if (block.barriers[number].expected != 0) {
    const Release arrivals = std::exchange(watch_[block].arrivals[number], 0);
    for (const Warp& warp : block.warps) {
      for (const Path& path : warp.paths) {
        if (path.state == Path::State::kAtBarrier && path.detail == number) {
          watch_[warp].view.acquire(graph_, arrivals);
        }
      }
    }
    return false;
  }
  ++watch_[block].epoch;
  if (graph_.empty()) return true;
  // One thread may now set the flag for the fences of all.
  Fenced all;
  for (const Warp& warp : block.warps) {
    watch_[block].view.acquire(graph_, watch_[warp].view.all());
    watch_[warp].view.clear();
    all.for_block = graph_.join(all.for_block, watch_[warp].fenced.for_block);
    all.for_grid = graph_.join(all.for_grid, watch_[warp].fenced.for_grid);
  }
  for (const Warp& warp : block.warps) watch_[warp].fenced = all;
  return true;
}

void HappensBefore::on_cluster_arrival(const Warp& warp, bool releases) {
  ClusterShadow& cluster = watch_[*warp.block->cluster];
  cluster.arrivals =
      graph_.join(cluster.arrivals, releases ? release(warp) : watch_[warp].fenced.for_grid);
  cluster.orders_all = cluster.orders_all && releases;
}

bool HappensBefore::on_cluster_barrier_complete(const Cluster& cluster) {
  ClusterShadow& shadow = watch_[cluster];
  for (const Block* block : cluster.blocks) {
    for (const Warp& warp : block->warps) {
      if (warp.cluster_arrived == 0) on_cluster_arrival(warp, true);  // it has exited
    }
  }
  shadow.complete = std::exchange(shadow.arrivals, 0);
  const auto waits = [](const Path& path) { return path.state == Path::State::kAtClusterBarrier; };
  bool orders_all = std::exchange(shadow.orders_all, true);
  for (const Block* block : cluster.blocks) {
    const bool all_wait = std::all_of(
        block->warps.begin(), block->warps.end(),
        [&](const Warp& warp) { return std::all_of(warp.paths.begin(), warp.paths.end(), waits); });
    // The usual case. One view is then searched for the whole block, and not one for each warp.
    if (all_wait && block->live_threads > 0) watch_[*block].view.acquire(graph_, shadow.complete);
    orders_all = orders_all && all_wait;
  }
  return orders_all;
}

void HappensBefore::on_cluster_wait(const Warp& warp) {
  const Cluster& cluster = *warp.block->cluster;
  watch_[*warp.block].cluster_phases_seen = cluster.phase;
  watch_[warp].view.acquire(graph_, watch_[cluster].complete);
}

void HappensBefore::on_strong_access(const Request& request) {
  const MemoryOperand& memory = request.instruction.memory;
  if (request.kind != AccessKind::kLoad) {
    const bool releases =
        memory.ordering == Ordering::kRelease || memory.ordering == Ordering::kAcqRel;
    if (releases) on_fence(request.warp, memory.block_scope);
    if (watch_[request.warp].fenced.for_block != 0) publish(request);
  }
  if (request.kind != AccessKind::kStore && request.instruction.uses.any && !channels_.empty()) {
    acquire(request);
  }
}

void HappensBefore::publish(const Request& request) {
  const Fenced& fenced = watch_[request.warp].fenced;
  const std::uint64_t block = request.warp.block->number;
  for (const unsigned lane : EachLane(request.shape->leaders)) {
    Channel& channel = channels_[request.data_of(lane)];
    if (std::exchange(channel.block, block) != block) channel.fenced.for_block = 0;
    channel.fenced.for_block = graph_.join(channel.fenced.for_block, fenced.for_block);
    const bool shared = request.target.shared != nullptr;
    if (shared && request.warp.block->cluster->blocks.size() == 1) continue;
    // Scopes do not count in a cluster's shared memory: remote arrivals are usually left at .cta.
    channel.fenced.for_grid =
        graph_.join(channel.fenced.for_grid, shared ? fenced.for_block : fenced.for_grid);
  }
}

void HappensBefore::acquire(const Request& request) {
  View& view = watch_[request.warp].view;
  for (const unsigned lane : EachLane(request.shape->leaders)) {
    const auto found = channels_.find(request.data_of(lane));
    if (found == channels_.end()) continue;
    const Channel& channel = found->second;
    view.acquire(graph_, channel.fenced.for_grid);
    if (channel.block == request.warp.block->number) view.acquire(graph_, channel.fenced.for_block);
  }
}

}  // namespace warpsim
