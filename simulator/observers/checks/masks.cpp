#include "observers/checks/masks.h"

#include <utility>

#include "machine/meetings.h"
#include "observers/checks/bypass.h"

namespace warpsim {
namespace {

constexpr const char* kMaskRemedy =
    "A mask must name exactly the lanes that make the call. Make the call outside the branch, or "
    "get the mask from __ballot_sync before it.";

Fault* report_mask(Watch& watch, const Warp& warp, const Path& path, unsigned lane,
                   std::string message) {
  Fault* fault = watch.report("bad-mask", warp, path.instruction());
  if (fault == nullptr) return nullptr;
  const bool has_mask = path.instruction().role >= Role::kShuffle;
  fault->message = std::move(message);
  fault->note = watch.thread_name(warp, lane) +
                (has_mask ? " gives the mask " + hex(warp.exchange.members[lane]) : " is here");
  fault->remedy = has_mask ? kMaskRemedy : "All 32 lanes must run a matrix instruction together.";
  return fault;
}

}  // namespace

void check_masks(Watch& watch, const Warp& warp, const Path& path) {
  const Exchange& exchange = warp.exchange;
  for (LaneMask rest = path.lanes; rest != 0;) {
    const unsigned lane = first_lane(rest);
    const LaneMask members = exchange.members[lane];
    LaneMask agreeing = 0;
    for (unsigned other = 0; other < kWarpSize; ++other) {
      agreeing |= exchange.members[other] == members ? kLaneBits[other] : 0;
    }
    const LaneMask left_out = agreeing & path.lanes & ~members;
    const LaneMask disagreeing = members & exchange.present & ~agreeing;
    const LaneMask absent = members & ~exchange.present;
    rest &= ~agreeing;
    if (left_out != 0) {
      report_mask(watch, warp, path, first_lane(left_out),
                  "a warp-wide call is made by " + lanes_text(left_out) + ", outside its mask");
    } else if (disagreeing != 0) {
      report_mask(watch, warp, path, lane,
                  "a mask names " + lanes_text(disagreeing) + ", whose own mask differs");
    } else if (const auto bypass =
                   absent != 0 ? find_bypass(watch, warp, absent, path) : std::nullopt) {
      if (Fault* fault =
              report_mask(watch, warp, path, lane,
                          "a warp-wide call is skipped by " + lanes_text(bypass->lanes))) {
        fault->related = {{watch.place(bypass->place).line, "they went on without it"}};
      }
    }
  }
}

void report_wait_at_meeting(Watch& watch, const Warp& warp, const Path& path) {
  const LaneMask missing = missing_members(warp, path);
  const unsigned lane = first_lane(path.lanes);
  if (Fault* fault = report_mask(watch, warp, path, lane,
                                 "deadlock: a warp-wide call waits for " + lanes_text(missing))) {
    for (const Path& other : warp.paths) {
      if ((other.lanes & missing) == 0 || !fault->related.empty()) continue;
      fault->related.push_back({watch.place(watch.place_of(*other.frame, other.instruction())).line,
                                watch.thread_name(warp, first_lane(other.lanes)) + " waits here"});
    }
  }
}

}  // namespace warpsim
