// Where threads wait for each other: warp-wide instructions and barriers.
#pragma once

#include "machine/warp.h"

namespace warpsim {

// Runs the warp-wide instruction at `path` if all its members are in the path.
bool run_if_all_present(Warp& warp, const Path& path);
// Otherwise the path waits in Warp::paths, and runs when the rest have come.
void wait_for_members(Warp& warp, Path path);
// The lanes that a path at a meeting still needs.
LaneMask missing_members(const Warp& warp, const Path& path);

// A barrier's Instruction::mode. Its inputs are its number, its threads and a predicate.
enum BarrierMode : std::uint32_t {
  kBarrierAligned = 1U << 0,
  kBarrierArriveOnly = 1U << 1,
  kBarrierCount = 1U << 2,  // bar.red.popc
  kBarrierAll = 1U << 3,
  kBarrierAny = 1U << 4,
  kBarrierCluster = 1U << 5,      // has no inputs; see machine/cluster.h
  kBarrierOfWarpgroup = 1U << 6,  // the warpgroup's own, whatever the number
};

void arrive_at_barrier(Warp& warp, Path path);

// Threads that have exited count as arrived everywhere.
void stop_waiting_for_exited(Warp& warp);

}  // namespace warpsim
