#include "observers/counters/counting.h"

#include "observers/counters/profile.h"
#include "observers/counters/traffic.h"

namespace warpsim {

void Counting::on_instruction(const Step& step) {
  Tally& tally = tallies_[step.site];
  tally.record(step.lanes, step.path);
  if (!step.warp.copies.empty()) tally.lanes_while_copying += lane_count(step.lanes);
}

void Counting::on_request(const Request& request) {
  if (!request.is_traffic()) return;
  std::unique_ptr<MemoryTally>& tally = tallies_[request.site].memory;
  if (!tally) tally = std::make_unique<MemoryTally>();
  count_request(*tally, request);
  if (context_.request.dependent && early_lanes_ && request.kind == AccessKind::kLoad &&
      request.target.allocation != nullptr) {
    tally->early_load_bytes +=
        std::uint64_t{lane_count(early_lanes_(request))} * request.shape->bytes;
  }
}

void Counting::on_event(const MachineEvent& event) {
  const auto* entry = std::get_if<event::Entry>(&event);
  if (entry == nullptr) return;
  const Frame& frame = entry->frame;
  const std::uint32_t first_site = frame.activity->first_site;
  if (first_site < tallies_.size()) return;
  const std::uint32_t called_from =
      frame.caller != nullptr ? context_.place_of(*frame.caller, *frame.call) : 0;
  functions_.push_back({frame.function, first_site, called_from});
  tallies_.resize(first_site + frame.function->code.size());
}

Counting::Profile Counting::finish(bool name_buffers) const {
  Profile profile{{}, profile_lines(context_, functions_, tallies_, name_buffers)};
  for (const LineProfile& line : profile.lines) profile.counters += line.counters;
  return profile;
}

}  // namespace warpsim
