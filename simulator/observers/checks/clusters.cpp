#include "observers/checks/clusters.h"

#include <algorithm>
#include <string>

namespace warpsim {
namespace {

void report_visit(Watch& watch, const Visit& visit, const Block& owner, const char* when,
                  const char* remedy) {
  const Stamp& stamp = visit.stamp;
  if (Fault* fault =
          watch.faults.add("missing-sync", watch.place(stamp.place), 0, visit.variable)) {
    fault->message = "shared memory `" + visit.variable->name + "` of a block that may " + when;
    fault->note = watch.thread_name(stamp.block, stamp.warp * kWarpSize + visit.lane) + " " +
                  verb_of(stamp.kind) + " it in the block of rank " + std::to_string(owner.rank);
    fault->remedy = remedy;
  }
}

// By the cluster's barrier, or by having heard from one of the owner's warps.
bool knows_started(Watch& watch, const Warp& warp, const Block& owner, const HappensBefore& order) {
  if (watch[*warp.block].cluster_phases_seen > 0) return true;
  Stamp start;
  start.block = owner.number;
  start.next_release = watch[*owner.cluster].first_release;
  return std::any_of(owner.warps.begin(), owner.warps.end(), [&](const Warp& each) {
    start.warp = each.index;
    return order.any_precedes(start, kAllLanes, warp, kAllLanes);
  });
}

// One thread that waits is enough to keep the block's memory.
bool was_awaited(Watch& watch, const Visit& visit, const Block& owner, const HappensBefore& order) {
  return visit.phase < watch[owner].cluster_phases_seen ||
         watch[owner].looks.polled.count(visit.flag) != 0 ||
         std::any_of(owner.warps.begin(), owner.warps.end(), [&](const Warp& warp) {
           return order.any_precedes(visit.stamp, lane_bit(visit.lane), warp, kAllLanes);
         });
}

}  // namespace

void check_visit(Watch& watch, const Request& request, const HappensBefore& order) {
  const Warp& warp = request.warp;
  const Instruction& instruction = request.instruction;
  const unsigned lane = first_lane(request.shape->lanes);
  const Block& owner = *request.target.shared->block;
  // The owner waits for a bulk copy on its mbarrier, not for the thread that issued it.
  Visit copy;
  Visit& visit =
      instruction.memory.async_proxy ? copy : watch[owner].visits[{warp.block->rank, warp.index}];
  visit.stamp = order.now(warp);
  visit.stamp.place = watch.place_of(*warp.frame, instruction);
  visit.stamp.kind = request.kind;
  visit.lane = lane;
  visit.phase = owner.cluster->phase + (has_lane(warp.cluster_arrived, lane) ? 1 : 0);
  visit.variable = request.target.shared->variable;
  const bool signals =
      request.kind != AccessKind::kLoad && instruction.memory.ordering != Ordering::kWeak;
  visit.flag = signals ? request.data_of(lane) : nullptr;
  if (!knows_started(watch, warp, owner, order)) {
    report_visit(watch, visit, owner, "not have started",
                 "The blocks of a cluster do not start at the same instant. Call cluster.sync() "
                 "before the first access to another block's shared memory.");
  }
}

void check_departure(Watch& watch, const Block& owner, const HappensBefore& order) {
  for (const auto& [visitor, visit] : watch[owner].visits) {
    if (was_awaited(watch, visit, owner, order)) continue;
    report_visit(watch, visit, owner, "have exited",
                 "A block's shared memory goes when the block ends. Call cluster.sync() after "
                 "the last access to another block's.");
  }
}

void check_cluster_arrival(Watch& watch, const Warp& warp, const Path& path) {
  const LaneMask again = path.lanes & (warp.cluster_arrived | warp.cluster_completed);
  if (again == 0) return;
  if (Fault* fault = watch.report("divergent-barrier", warp, path.instruction())) {
    fault->message = "a second arrival at the cluster's barrier, with no wait since the first";
    fault->note = watch.thread_name(warp, first_lane(again)) + " arrives here";
    fault->remedy = "Each barrier_arrive() needs its barrier_wait() before the next.";
  }
}

void report_wait_at_cluster_barrier(Watch& watch, const Warp& warp, const Path& path) {
  if (Fault* fault = watch.report("divergent-barrier", warp, path.instruction())) {
    unsigned arrived = 0;
    unsigned needed = 0;
    for (const Block* block : warp.block->cluster->blocks) {
      needed += block->live_threads;
      for (const Warp& each : block->warps) arrived += lane_count(each.cluster_arrived & each.live);
    }
    fault->message = "deadlock: only " + std::to_string(arrived) + " of " + std::to_string(needed) +
                     " threads arrive at the cluster's barrier";
    fault->note = watch.thread_name(warp, first_lane(path.lanes)) + " waits for ever";
    fault->remedy = "Every thread of every block of the cluster must arrive, and then wait.";
  }
}

}  // namespace warpsim
