// The cache lines of a request to global memory.
#pragma once

#include <algorithm>
#include <vector>

#include "machine/request.h"
#include "observers/timing/constants.h"
#include "observers/timing/trace.h"

namespace warpsim::timing {

inline bool is_global_traffic(const Request& request) {
  return request.target.space == ptx::Space::kGlobal && request.target.allocation != nullptr &&
         request.is_traffic();
}

// Numbers the allocations that a launch uses, for Line::buffer. 0 stands for local memory.
class BufferNumbers {
 public:
  static constexpr unsigned kMost = 1024;  // those beyond share the last number

  unsigned operator[](const Allocation* allocation) {
    const auto found = std::find(all_.begin(), all_.end(), allocation);
    if (found != all_.end()) return found - all_.begin();
    if (all_.size() < kMost) all_.push_back(allocation);
    return all_.size() - 1;
  }
  [[nodiscard]] const std::vector<const Allocation*>& all() const { return all_; }

 private:
  std::vector<const Allocation*> all_ = {nullptr};
};

// Adds sectors to the lines from `first` on, where no line stands twice.
inline void add_sectors(std::vector<Line>& lines, std::size_t first, Line line) {
  const std::size_t earliest = std::max(first + kWarpSize, lines.size()) - kWarpSize;
  for (std::size_t i = lines.size(); i-- > earliest;) {
    if (lines[i].number != line.number) continue;
    lines[i].sectors |= line.sectors;
    return;
  }
  lines.push_back(line);
}

inline void add_lines(std::vector<Line>& lines, std::size_t first, const Request& request,
                      unsigned buffer) {
  // Not by the allocation's own address, which differs from run to run.
  const std::uint64_t shift =
      (std::uint64_t{buffer} << 40) - request.target.allocation->address / kLineBytes * kLineBytes;
  const auto add = [&](std::uint64_t address) {
    address += shift;
    add_sectors(lines, first,
                {address / kLineBytes, 1U << (address % kLineBytes / kSectorBytes), buffer});
  };
  const AccessShape& shape = *request.shape;
  if (shape.contiguous) {
    const std::uint64_t begin = request.address_of(0);
    for (std::uint64_t at = begin - begin % kSectorBytes; at < begin + shape.span;
         at += kSectorBytes)
      add(at);
  } else {
    for (const unsigned lane : EachLane(shape.leaders)) add(request.address_of(lane));
  }
}

// The most lanes that name one address.
inline unsigned collisions_in(const AccessShape& shape) {
  if (shape.leaders == shape.lanes) return 1;
  unsigned most = 1;
  for (const unsigned leader : EachLane(shape.leaders)) {
    LaneMask same = 0;
    for (unsigned lane = 0; lane < kWarpSize; ++lane) {
      same |= shape.offsets[lane] == shape.offsets[leader] ? kLaneBits[lane] : 0;
    }
    most = std::max(most, lane_count(same & shape.lanes));
  }
  return most;
}

}  // namespace warpsim::timing
