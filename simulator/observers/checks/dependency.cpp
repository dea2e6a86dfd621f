#include "observers/checks/dependency.h"

#include <algorithm>

namespace warpsim {

void note_dependency_wait(Watch& watch, const Warp& warp, LaneMask lanes,
                          const HappensBefore& order) {
  if ((lanes & ~watch[warp].after_dependency) == 0) return;
  watch[warp].after_dependency |= lanes;
  watch[*warp.block].has_awaited_dependency = true;
  watch[*warp.block->cluster].dependency_waits.emplace_back(order.now(warp), first_lane(lanes));
}

LaneMask ahead_of_wait(Watch& watch, const Warp& warp, LaneMask lanes, const HappensBefore& order) {
  const auto& waits = watch[*warp.block->cluster].dependency_waits;
  for (const unsigned lane : EachLane(lanes & ~watch[warp].after_dependency)) {
    const bool follows = std::any_of(waits.begin(), waits.end(), [&](const auto& wait) {
      return order.precedes(wait.first, wait.second, warp, lane);
    });
    if (follows) watch[warp].after_dependency |= lane_bit(lane);
  }
  return lanes & ~watch[warp].after_dependency;
}

}  // namespace warpsim
