#include "observers/checks/masks.h"

#include <utility>

#include "machine/grid.h"
#include "machine/meetings.h"
#include "observers/checks/bypass.h"

namespace warpsim {
namespace {

constexpr const char* kRemedy =
    "A mask must name exactly the lanes that make the call. Make the call outside the branch, or "
    "get the mask from __ballot_sync before it.";

Fault* report(Warp& warp, const Path& path, unsigned lane, std::string message) {
  Fault* fault = warp.grid->report("bad-mask", warp, path.instruction());
  if (fault == nullptr) return nullptr;
  const bool has_mask = path.instruction().role >= Role::kShuffle;
  fault->message = std::move(message);
  fault->note = warp.grid->thread_name(warp, lane) +
                (has_mask ? " gives the mask " + hex(warp.exchange.members[lane]) : " is here");
  fault->remedy = has_mask ? kRemedy : "All 32 lanes must run a matrix instruction together.";
  return fault;
}

}  // namespace

void check_masks(Warp& warp, const Path& path) {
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
      report(warp, path, first_lane(left_out),
             "a warp-wide call is made by " + lanes_text(left_out) + ", outside its mask");
    } else if (disagreeing != 0) {
      report(warp, path, lane,
             "a mask names " + lanes_text(disagreeing) + ", whose own mask differs");
    } else if (const auto bypass = absent != 0 ? find_bypass(warp, absent, path) : std::nullopt) {
      if (Fault* fault = report(warp, path, lane,
                                "a warp-wide call is skipped by " + lanes_text(bypass->lanes))) {
        fault->related = {{warp.grid->place(bypass->place).line, "they went on without it"}};
      }
    }
  }
}

void stop_at_meeting(Warp& warp, const Path& path) {
  Grid& grid = *warp.grid;
  const LaneMask missing = missing_members(warp, path);
  const unsigned lane = first_lane(path.lanes);
  if (Fault* fault =
          report(warp, path, lane, "deadlock: a warp-wide call waits for " + lanes_text(missing))) {
    for (const Path& other : warp.paths) {
      if ((other.lanes & missing) == 0 || !fault->related.empty()) continue;
      fault->related.push_back({grid.place(grid.place_of(*other.frame, other.instruction())).line,
                                grid.thread_name(warp, first_lane(other.lanes)) + " waits here"});
    }
  }
  grid.stop(LaunchResult::Outcome::kHang, warp, path.instruction(), lane);
}

}  // namespace warpsim
