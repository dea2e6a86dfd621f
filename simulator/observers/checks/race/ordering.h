// The order that barriers, fences and atomics put accesses in, whatever the schedule.
//
// It follows the PTX ISA's "Memory Consistency Model", more leniently in two ways: a thread that
// uses a flag's value needs no fence after reading it, and a fence speaks for its whole warp.
#pragma once

#include <cstddef>
#include <cstdint>
#include <unordered_map>

#include "observers/checks/race/releases.h"
#include "observers/checks/watch.h"

namespace warpsim {

class HappensBefore {
 public:
  explicit HappensBefore(Watch& watch) : watch_(watch) {}
  [[nodiscard]] Stamp now(const Warp& warp) const {
    Stamp stamp;
    stamp.block = warp.block->number;
    stamp.epoch = watch_[*warp.block].epoch;
    stamp.time = watch_[warp].time;
    stamp.next_release = graph_.next();
    stamp.warp = warp.index;
    return stamp;
  }

  // Whether lane `earlier`'s access at `stamp` comes before what `lane` of `warp` does now.
  bool precedes(const Stamp& stamp, unsigned earlier, const Warp& warp, unsigned lane) const {
    const Block& block = *warp.block;
    WarpShadow& own = watch_[warp];
    if (stamp.block == block.number) {
      if (stamp.epoch != watch_[block].epoch) return true;
      const LaneOrder& order = stamp.kind == AccessKind::kLoad ? own.load_order : own.store_order;
      if (stamp.warp == warp.index &&
          (earlier == lane || order.orders(earlier, stamp.time, lane))) {
        return true;
      }
    }
    return own.view.includes(graph_, stamp) || watch_[block].view.includes(graph_, stamp);
  }

  void on_block_start(const Block& block);
  // A shuffle or a vote orders only loads: it waits for their values, but is no fence.
  void on_warp_sync(const Warp& warp, bool orders_stores);
  void on_fence(const Warp& warp, bool block_scope);
  void on_barrier_arrival(const Warp& warp, unsigned number);
  // Returns whether the barrier ordered the whole block.
  bool on_barrier_complete(const Block& block, unsigned number);
  void on_cluster_start(const Cluster& cluster) const {
    watch_[cluster].first_release = graph_.next();
  }
  // An arrival that does not release still passes on what the warp has fenced.
  void on_cluster_arrival(const Warp& warp, bool releases);
  // Returns whether all that the cluster does from now on comes after all that it has done.
  bool on_cluster_barrier_complete(const Cluster& cluster);
  void on_cluster_wait(const Warp& warp);
  // For an atomic, or a load or store that is not plain.
  void on_strong_access(const Request& request);

 private:
  // What has been released through one address.
  struct Channel {
    Fenced fenced;
    std::uint64_t block = 0;  // the one that `fenced.for_block` is for
  };

  Release release(const Warp& warp);
  void publish(const Request& request);
  void acquire(const Request& request);

  Watch& watch_;
  ReleaseGraph graph_;
  std::unordered_map<const std::byte*, Channel> channels_;
};

}  // namespace warpsim
