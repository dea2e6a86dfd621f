// Which lanes of a warp have synchronised with which, and when.
#pragma once

#include <algorithm>
#include <cstdint>
#include <vector>

#include "decode/lanes.h"

namespace warpsim {

class LaneOrder {
 public:
  // Whether what lane `earlier` did at `time` comes before what `lane` does now.
  [[nodiscard]] bool orders(unsigned earlier, std::uint32_t time, unsigned lane) const {
    return time < all_ || (!known_.empty() && time < known_[lane][earlier]);
  }

  void join_all(std::uint32_t now) { all_ = now; }

  void join(LaneMask members, std::uint32_t now) {
    known_.resize(kWarpSize);
    Lanes<std::uint32_t> joined{};
    for (const unsigned member : EachLane(members)) {
      for (unsigned lane = 0; lane < kWarpSize; ++lane) {
        joined[lane] = std::max(joined[lane], known_[member][lane]);
      }
      joined[member] = now;
    }
    for (const unsigned member : EachLane(members)) known_[member] = joined;
  }

 private:
  std::uint32_t all_ = 0;
  std::vector<Lanes<std::uint32_t>> known_;  // only once part of the warp has synchronised
};

}  // namespace warpsim
