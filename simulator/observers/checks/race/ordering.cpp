#include "observers/checks/race/ordering.h"

#include <algorithm>
#include <utility>

namespace warpsim {

void HappensBefore::on_block_start(Block& block) {
  block.shadow.epoch = 0;
  block.shadow.cluster_phases_seen = 0;
  block.shadow.view.clear();
  block.shadow.arrivals = {};
  for (Warp& warp : block.warps) {
    warp.shadow.view.clear();
    warp.shadow.fenced = {};
  }
}

void HappensBefore::on_warp_sync(Warp& warp, bool orders_stores) {
  WarpShadow& own = warp.shadow;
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
Release HappensBefore::release(Warp& warp) {
  WarpShadow& own = warp.shadow;
  const Release acquired = graph_.join(own.view.all(), warp.block->shadow.view.all());
  ++own.time;
  const Stamp stamp = now(warp);
  return graph_.add(
      {acquired, own.fenced.for_block, stamp.block, stamp.epoch, stamp.time, stamp.warp});
}

void HappensBefore::on_fence(Warp& warp, bool block_scope) {
  Fenced& fenced = warp.shadow.fenced;
  fenced.for_block = release(warp);
  if (!block_scope) fenced.for_grid = fenced.for_block;
}

void HappensBefore::on_barrier_arrival(Warp& warp, unsigned number) {
  if (warp.block->barriers[number].expected == 0) return;
  Release& arrivals = warp.block->shadow.arrivals[number];
  arrivals = graph_.join(arrivals, release(warp));
}

bool HappensBefore::on_barrier_complete(Block& block, unsigned number) {
  if (block.barriers[number].expected != 0) {
    const Release arrivals = std::exchange(block.shadow.arrivals[number], 0);
    for (Warp& warp : block.warps) {
      for (const Path& path : warp.paths) {
        if (path.state == Path::State::kAtBarrier && path.detail == number) {
          warp.shadow.view.acquire(graph_, arrivals);
        }
      }
    }
    return false;
  }
  ++block.shadow.epoch;
  if (graph_.empty()) return true;
  // One thread may now set the flag for the fences of all.
  Fenced all;
  for (Warp& warp : block.warps) {
    block.shadow.view.acquire(graph_, warp.shadow.view.all());
    warp.shadow.view.clear();
    all.for_block = graph_.join(all.for_block, warp.shadow.fenced.for_block);
    all.for_grid = graph_.join(all.for_grid, warp.shadow.fenced.for_grid);
  }
  for (Warp& warp : block.warps) warp.shadow.fenced = all;
  return true;
}

void HappensBefore::on_cluster_arrival(Warp& warp, bool releases) {
  ClusterShadow& cluster = warp.block->cluster->shadow;
  cluster.arrivals =
      graph_.join(cluster.arrivals, releases ? release(warp) : warp.shadow.fenced.for_grid);
  cluster.orders_all = cluster.orders_all && releases;
}

bool HappensBefore::on_cluster_barrier_complete(Cluster& cluster) {
  ClusterShadow& shadow = cluster.shadow;
  for (Block* block : cluster.blocks) {
    for (Warp& warp : block->warps) {
      if (warp.cluster_arrived == 0) on_cluster_arrival(warp, true);  // it has exited
    }
  }
  shadow.complete = std::exchange(shadow.arrivals, 0);
  const auto waits = [](const Path& path) { return path.state == Path::State::kAtClusterBarrier; };
  bool orders_all = std::exchange(shadow.orders_all, true);
  for (Block* block : cluster.blocks) {
    const bool all_wait = std::all_of(block->warps.begin(), block->warps.end(), [&](Warp& warp) {
      return std::all_of(warp.paths.begin(), warp.paths.end(), waits);
    });
    // The usual case. One view is then searched for the whole block, and not one for each warp.
    if (all_wait && block->live_threads > 0) block->shadow.view.acquire(graph_, shadow.complete);
    orders_all = orders_all && all_wait;
  }
  return orders_all;
}

void HappensBefore::on_cluster_wait(Warp& warp) {
  const Cluster& cluster = *warp.block->cluster;
  warp.block->shadow.cluster_phases_seen = cluster.phase;
  warp.shadow.view.acquire(graph_, cluster.shadow.complete);
}

void HappensBefore::on_strong_access(const Request& request) {
  const MemoryOperand& memory = request.instruction.memory;
  if (request.kind != AccessKind::kLoad) {
    const bool releases =
        memory.ordering == Ordering::kRelease || memory.ordering == Ordering::kAcqRel;
    if (releases) on_fence(request.warp, memory.block_scope);
    if (request.warp.shadow.fenced.for_block != 0) publish(request);
  }
  if (request.kind != AccessKind::kStore && request.instruction.uses.any && !channels_.empty()) {
    acquire(request);
  }
}

void HappensBefore::publish(const Request& request) {
  const Fenced& fenced = request.warp.shadow.fenced;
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
  View& view = request.warp.shadow.view;
  for (const unsigned lane : EachLane(request.shape->leaders)) {
    const auto found = channels_.find(request.data_of(lane));
    if (found == channels_.end()) continue;
    const Channel& channel = found->second;
    view.acquire(graph_, channel.fenced.for_grid);
    if (channel.block == request.warp.block->number) view.acquire(graph_, channel.fenced.for_block);
  }
}

}  // namespace warpsim
