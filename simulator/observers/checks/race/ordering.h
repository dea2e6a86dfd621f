// The order that barriers, fences and atomics put accesses in, whatever the schedule.
//
// It follows the PTX ISA's "Memory Consistency Model", more leniently in two ways: a thread that
// uses a flag's value needs no fence after reading it, and a fence speaks for its whole warp.
#pragma once

#include <cstddef>
#include <cstdint>
#include <unordered_map>

#include "machine/warp.h"
#include "observers/checks/race/releases.h"

namespace warpsim {

class HappensBefore {
 public:
  [[nodiscard]] Stamp now(const Warp& warp) const {
    Stamp stamp;
    stamp.block = warp.block->number;
    stamp.epoch = warp.block->shadow.epoch;
    stamp.time = warp.shadow.time;
    stamp.next_release = graph_.next();
    stamp.warp = warp.index;
    return stamp;
  }

  // Whether lane `earlier`'s access at `stamp` comes before what `lane` of `warp` does now.
  bool precedes(const Stamp& stamp, unsigned earlier, Warp& warp, unsigned lane) const {
    Block& block = *warp.block;
    WarpShadow& own = warp.shadow;
    if (stamp.block == block.number) {
      if (stamp.epoch != block.shadow.epoch) return true;
      const LaneOrder& order = stamp.kind == AccessKind::kLoad ? own.load_order : own.store_order;
      if (stamp.warp == warp.index &&
          (earlier == lane || order.orders(earlier, stamp.time, lane))) {
        return true;
      }
    }
    return own.view.includes(graph_, stamp) || block.shadow.view.includes(graph_, stamp);
  }

  static void on_block_start(Block& block);
  // A shuffle or a vote orders only loads: it waits for their values, but is no fence.
  static void on_warp_sync(Warp& warp, bool orders_stores);
  void on_fence(Warp& warp, bool block_scope);
  void on_barrier_arrival(Warp& warp, unsigned number);
  // Returns whether the barrier ordered the whole block.
  bool on_barrier_complete(Block& block, unsigned number);
  void on_cluster_start(Cluster& cluster) const { cluster.shadow.first_release = graph_.next(); }
  // An arrival that does not release still passes on what the warp has fenced.
  void on_cluster_arrival(Warp& warp, bool releases);
  // Returns whether all that the cluster does from now on comes after all that it has done.
  bool on_cluster_barrier_complete(Cluster& cluster);
  void on_cluster_wait(Warp& warp);
  // For an atomic, or a load or store that is not plain.
  void on_strong_access(const Request& request);

 private:
  // What has been released through one address.
  struct Channel {
    Fenced fenced;
    std::uint64_t block = 0;  // the one that `fenced.for_block` is for
  };

  Release release(Warp& warp);
  void publish(const Request& request);
  void acquire(const Request& request);

  ReleaseGraph graph_;
  std::unordered_map<const std::byte*, Channel> channels_;
};

}  // namespace warpsim
