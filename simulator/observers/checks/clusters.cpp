#include "observers/checks/clusters.h"

#include <algorithm>
#include <string>

#include "machine/grid.h"
#include "machine/targets.h"

namespace warpsim {
namespace {

void report_visit(Grid& grid, const Visit& visit, const Block& owner, const char* when,
                  const char* remedy) {
  const Stamp& stamp = visit.stamp;
  if (Fault* fault = grid.faults.add("missing-sync", grid.place(stamp.place), 0, visit.variable)) {
    fault->message = "shared memory `" + visit.variable->name + "` of a block that may " + when;
    fault->note = grid.thread_name(stamp.block, stamp.warp * kWarpSize + visit.lane) + " " +
                  verb_of(stamp.kind) + " it in the block of rank " + std::to_string(owner.rank);
    fault->remedy = remedy;
  }
}

// By the cluster's barrier, or by having heard from one of the owner's warps.
bool knows_started(Warp& warp, const Block& owner, const HappensBefore& order) {
  if (warp.block->shadow.cluster_phases_seen > 0) return true;
  Stamp start;
  start.block = owner.number;
  start.next_release = owner.cluster->shadow.first_release;
  return std::any_of(owner.warps.begin(), owner.warps.end(), [&](const Warp& each) {
    start.warp = each.index;
    return order.precedes(start, 0, warp, 0);
  });
}

// One thread that waits is enough to keep the block's memory.
bool was_awaited(const Visit& visit, Block& owner, const HappensBefore& order) {
  return visit.phase < owner.shadow.cluster_phases_seen ||
         owner.shadow.polled.count(visit.flag) != 0 ||
         std::any_of(owner.warps.begin(), owner.warps.end(),
                     [&](Warp& warp) { return order.precedes(visit.stamp, 0, warp, 0); });
}

[[noreturn]] void stop_remote_as_own(const Request& request, unsigned lane) {
  Warp& warp = request.warp;
  if (Fault* fault = warp.grid->report("invalid-pointer", warp, request.instruction)) {
    fault->message = "another block's " + target_name(warp, request.target) + " is used as its own";
    fault->note = warp.grid->thread_name(warp, lane) + " " + verb_of(request.kind) + " it";
    fault->remedy = "An address from mapa needs .shared::cluster, or a generic access.";
  }
  warp.grid->stop(LaunchResult::Outcome::kIllegalAddress, warp, request.instruction, lane);
}

}  // namespace

void check_visit(const Request& request, const HappensBefore& order) {
  Warp& warp = request.warp;
  Grid& grid = *warp.grid;
  const Instruction& instruction = request.instruction;
  const unsigned lane = first_lane(request.shape->lanes);
  if (instruction.memory.own_block_only && instruction.role != Role::kAsyncCopy) {
    stop_remote_as_own(request, lane);
  }
  Block& owner = *request.target.shared->block;
  // The owner waits for a bulk copy on its mbarrier, not for the thread that issued it.
  Visit copy;
  Visit& visit =
      instruction.memory.async_proxy ? copy : owner.shadow.visits[{warp.block->rank, warp.index}];
  visit.stamp = order.now(warp);
  visit.stamp.place = grid.place_of(*warp.frame, instruction);
  visit.stamp.kind = request.kind;
  visit.lane = lane;
  visit.phase = owner.cluster->phase + (has_lane(warp.cluster_arrived, lane) ? 1 : 0);
  visit.variable = request.target.shared->variable;
  const bool signals =
      request.kind != AccessKind::kLoad && instruction.memory.ordering != Ordering::kWeak;
  visit.flag = signals ? request.data_of(lane) : nullptr;
  if (!knows_started(warp, owner, order)) {
    report_visit(grid, visit, owner, "not have started",
                 "The blocks of a cluster do not start at the same instant. Call cluster.sync() "
                 "before the first access to another block's shared memory.");
  }
}

void check_departures(Cluster& cluster, const HappensBefore& order) {
  for (Block* owner : cluster.blocks) {
    for (const auto& [visitor, visit] : owner->shadow.visits) {
      if (was_awaited(visit, *owner, order)) continue;
      report_visit(*owner->warps[0].grid, visit, *owner, "have exited",
                   "A block's shared memory goes when the block ends. Call cluster.sync() after "
                   "the last access to another block's.");
    }
  }
}

void check_cluster_arrival(Warp& warp, const Path& path) {
  const LaneMask again = path.lanes & (warp.cluster_arrived | warp.cluster_completed);
  if (again == 0) return;
  if (Fault* fault = warp.grid->report("divergent-barrier", warp, path.instruction())) {
    fault->message = "a second arrival at the cluster's barrier, with no wait since the first";
    fault->note = warp.grid->thread_name(warp, first_lane(again)) + " arrives here";
    fault->remedy = "Each barrier_arrive() needs its barrier_wait() before the next.";
  }
}

void stop_at_cluster_barrier(Warp& warp, const Path& path) {
  Grid& grid = *warp.grid;
  if (Fault* fault = grid.report("divergent-barrier", warp, path.instruction())) {
    unsigned arrived = 0;
    unsigned needed = 0;
    for (const Block* block : warp.block->cluster->blocks) {
      needed += block->live_threads;
      for (const Warp& each : block->warps) arrived += lane_count(each.cluster_arrived & each.live);
    }
    fault->message = "deadlock: only " + std::to_string(arrived) + " of " + std::to_string(needed) +
                     " threads arrive at the cluster's barrier";
    fault->note = grid.thread_name(warp, first_lane(path.lanes)) + " waits for ever";
    fault->remedy = "Every thread of every block of the cluster must arrive, and then wait.";
  }
  grid.stop(LaunchResult::Outcome::kHang, warp, path.instruction(), first_lane(path.lanes));
}

void stop_too_many_mappings(Grid& grid) {
  if (Fault* fault = grid.faults.add("unsupported", Place{}, 0, nullptr)) {
    fault->message = "the simulator cannot map so many shared variables to other blocks";
    fault->remedy = "Run this program on a GPU.";
  }
  throw Stop{LaunchResult::Outcome::kUnsupported, {}, {}};
}

}  // namespace warpsim
