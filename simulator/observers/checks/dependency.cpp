#include "observers/checks/dependency.h"

#include <algorithm>

namespace warpsim {

void note_dependency_wait(Warp& warp, LaneMask lanes, const HappensBefore& order) {
  if ((lanes & ~warp.shadow.after_dependency) == 0) return;
  warp.shadow.after_dependency |= lanes;
  warp.block->shadow.has_awaited_dependency = true;
  warp.block->cluster->shadow.dependency_waits.emplace_back(order.now(warp), first_lane(lanes));
}

LaneMask ahead_of_wait(Warp& warp, LaneMask lanes, const HappensBefore& order) {
  const auto& waits = warp.block->cluster->shadow.dependency_waits;
  for (const unsigned lane : EachLane(lanes & ~warp.shadow.after_dependency)) {
    const bool follows = std::any_of(waits.begin(), waits.end(), [&](const auto& wait) {
      return order.precedes(wait.first, wait.second, warp, lane);
    });
    if (follows) warp.shadow.after_dependency |= lane_bit(lane);
  }
  return lanes & ~warp.shadow.after_dependency;
}

}  // namespace warpsim
