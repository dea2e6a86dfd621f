// Where the lanes of a request point, relative to one another.
//
// An instruction nearly always makes the same shape, wherever in memory it falls. So its shape is
// worked out once, and bounds, races and costs are then judged for the whole warp at a time.
#pragma once

#include <cstdint>

#include "machine/access.h"

namespace warpsim {

struct AccessShape {
  // What every run of eight lanes does, if all 32 take part. A host vector holds eight words.
  enum class Runs : std::uint8_t { kScattered, kSameAddress, kConsecutive };
  static constexpr unsigned kRun = 8;

  // Of the lanes in `mask`, none of which may be 4 GiB or more above another.
  void assign(const Addresses& addresses, LaneMask mask, unsigned bytes);
  // Whether assign() can take these.
  static bool compact(const Addresses& addresses, LaneMask mask);

  template <class Address>
  [[nodiscard]] bool matches(const Lanes<Address>& addresses, LaneMask mask, unsigned size) const {
    if (mask != lanes || size != bytes) return false;
    const Address base = addresses[lowest];
    Address differences = 0;
    if (mask == kAllLanes) {
#pragma GCC unroll 4
      for (unsigned lane = 0; lane < kWarpSize; ++lane) {
        differences |= (addresses[lane] - base) ^ offsets[lane];
      }
    } else {
      for (const unsigned lane : EachLane(mask)) {
        differences |= (addresses[lane] - base) ^ offsets[lane];
      }
    }
    return differences == 0;
  }

  LaneMask lanes = 0;
  LaneMask leaders = 0;  // the first lane at each address
  unsigned bytes = 0;    // for each lane
  unsigned lowest = 0;   // a lane whose offset is 0
  std::uint64_t span = 0;
  std::uint64_t serial = 0;  // differs after every assign()
  bool aligned = false;      // every offset is a multiple of `bytes`
  bool ascending = false;    // offsets never fall from one lane to the next
  bool contiguous = false;   // all 32 lanes, in order, with no gap
  Runs runs = Runs::kScattered;
  alignas(32) Lanes<std::uint32_t> offsets{};  // 0 for a lane that takes no part
};

}  // namespace warpsim
