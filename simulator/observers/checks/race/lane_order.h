// Which lanes of a warp have synchronised with which, and when.
#pragma once

#include <algorithm>
#include <cstdint>
#include <vector>

#include "decode/lanes.h"

namespace warpsim {

// Calls `visit(lanes, value)` for each different value that `lanes` hold.
template <class Visit>
void each_value(const Lanes<std::uint32_t>& values, LaneMask lanes, Visit visit) {
  while (lanes != 0) {
    const std::uint32_t value = values[first_lane(lanes)];
    LaneMask same = 0;
    for (unsigned lane = 0; lane < kWarpSize; ++lane) {
      same |= values[lane] == value ? kLaneBits[lane] : 0;
    }
    visit(same & lanes, value);
    lanes &= ~same;
  }
}

class LaneOrder {
 public:
  // Whether what lane `earlier` did at `time` comes before what `lane` does now.
  [[nodiscard]] bool orders(unsigned earlier, std::uint32_t time, unsigned lane) const {
    return time < all_ || (!known_.empty() && time < known_[lane][earlier]);
  }

  [[nodiscard]] std::uint32_t last_join_of_all() const { return all_; }

  // Calls `visit(others, time)`: what those lanes did before that time comes before one of `lanes`.
  template <class Visit>
  void each_known(LaneMask lanes, Visit visit) const {
    if (all_ != 0) visit(kAllLanes, all_);
    if (known_.empty()) return;
    each_value(known_to(lanes), kAllLanes, [&](LaneMask others, std::uint32_t time) {
      if (time > all_) visit(others, time);
    });
  }

  void join_all(std::uint32_t now) {
    all_ = now;
    known_.clear();
  }

  void join(LaneMask members, std::uint32_t now) {
    known_.resize(kWarpSize);
    Lanes<std::uint32_t> joined = known_to(members);
    for (const unsigned member : EachLane(members)) joined[member] = now;
    for (const unsigned member : EachLane(members)) known_[member] = joined;
  }

 private:
  [[nodiscard]] Lanes<std::uint32_t> known_to(LaneMask members) const {
    Lanes<std::uint32_t> times{};
    for (const unsigned member : EachLane(members)) {
      for (unsigned lane = 0; lane < kWarpSize; ++lane) {
        times[lane] = std::max(times[lane], known_[member][lane]);
      }
    }
    return times;
  }

  std::uint32_t all_ = 0;
  std::vector<Lanes<std::uint32_t>> known_;  // only since part of the warp has synchronised
};

}  // namespace warpsim
