#include "machine/shape.h"

#include <algorithm>

namespace warpsim {

bool AccessShape::compact(const Addresses& addresses, LaneMask mask) {
  const std::uint64_t middle = addresses[first_lane(mask)];
  constexpr std::uint64_t kReach = std::uint64_t{1} << 31;
  std::uint64_t far = 0;
  for (const unsigned lane : EachLane(mask)) far |= addresses[lane] - middle + kReach;
  return far < 2 * kReach;
}

void AccessShape::assign(const Addresses& addresses, LaneMask mask, unsigned size) {
  lanes = mask;
  bytes = size;
  ++serial;
  lowest = first_lane(mask);
  std::uint64_t base = addresses[lowest];
  for (const unsigned lane : EachLane(mask)) {
    if (static_cast<std::int64_t>(addresses[lane] - base) >= 0) continue;
    lowest = lane;
    base = addresses[lane];
  }

  offsets.fill(0);
  leaders = 0;
  ascending = true;
  std::uint32_t highest = 0;
  std::uint32_t all_bits = 0;
  for (const unsigned lane : EachLane(mask)) {
    const auto offset = static_cast<std::uint32_t>(addresses[lane] - base);
    offsets[lane] = offset;
    if (leaders == 0 || offset > highest) leaders |= lane_bit(lane);
    ascending = ascending && offset >= highest;
    highest = std::max(highest, offset);
    all_bits |= offset;
  }
  for (const unsigned lane : EachLane(ascending ? 0 : mask & ~leaders)) {
    LaneMask same = 0;
    for (unsigned other = 0; other < kWarpSize; ++other) {
      same |= offsets[other] == offsets[lane] ? kLaneBits[other] : 0;
    }
    leaders |= lane_bit(first_lane(same & mask));
  }
  span = std::uint64_t{highest} + size;
  aligned = all_bits % size == 0;
  contiguous =
      ascending && aligned && leaders == kAllLanes && span == std::size_t{kWarpSize} * size;

  const auto steps_by = [&](std::uint32_t step) {
    std::uint32_t differences = ~mask;
    for (unsigned first = 0; first < kWarpSize && differences == 0; first += kRun) {
      for (unsigned i = 0; i < kRun; ++i)
        differences |= offsets[first + i] - offsets[first] - i * step;
    }
    return differences == 0;
  };
  runs = steps_by(size) ? Runs::kConsecutive : steps_by(0) ? Runs::kSameAddress : Runs::kScattered;
}

}  // namespace warpsim
