#include "observers/checks/faults.h"

#include "decode/lanes.h"

namespace warpsim {

Fault* FaultLog::add(std::string_view kind, const Place& place, std::uint32_t other_line_id,
                     const void* object) {
  Fault*& known = known_[{kind, place.line_id, other_line_id, object}];
  if (known != nullptr) {
    ++known->count;
    return nullptr;
  }
  known = &faults_.emplace_back();
  known->kind = kind;
  known->where = place.line;
  known->kernel = kernel_;
  return known;
}

std::vector<Fault> FaultLog::take() {
  std::vector<Fault> standing;
  for (Fault& fault : faults_) {
    if (!fault.kind.empty()) standing.push_back(std::move(fault));
  }
  return standing;
}

std::string lanes_text(std::uint32_t lanes) {
  std::string text = lane_count(lanes) == 1 ? "lane " : "lanes ";
  while (lanes != 0) {
    const unsigned first = first_lane(lanes);
    unsigned end = first;
    for (; end < kWarpSize && has_lane(lanes, end); ++end) lanes &= ~lane_bit(end);
    text += std::to_string(first);
    if (end > first + 1) text += "-" + std::to_string(end - 1);
    if (lanes != 0) text += ", ";
  }
  return text;
}

}  // namespace warpsim
