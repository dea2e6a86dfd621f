#include "observers/checks/async/transactions.h"

#include <algorithm>
#include <string>

namespace warpsim {
namespace {

// The mbarriers of the cluster's block that holds this one.
auto& mbarriers_around(Watch& watch, const Warp& warp, const std::byte* mbarrier) {
  for (const Block* block : warp.block->cluster->blocks) {
    for (const auto& array : block->shared) {
      if (array && static_cast<std::size_t>(mbarrier - array->data.data()) < array->data.size()) {
        return watch[*block].async.mbarriers;
      }
    }
  }
  return watch[*warp.block].async.mbarriers;
}

const Transactions* wrong_count(Watch& watch, const Warp& warp) {
  const auto& mbarriers = watch[*warp.block].async.mbarriers;
  const auto found = mbarriers.find(watch[warp].async.awaited);
  if (found == mbarriers.end() || found->second.expected == found->second.copied) return nullptr;
  return &found->second;
}

void describe_count(const Watch& watch, Fault& fault, const Transactions& count) {
  fault.message = "an mbarrier expects " + std::to_string(count.expected) +
                  " bytes, but its copies bring " + std::to_string(count.copied);
  if (count.expected != 0) {
    fault.related.push_back({watch.place(count.expected_at).line, "the bytes are expected here"});
  }
  if (count.copied != 0)
    fault.related.push_back({watch.place(count.copied_at).line, "the last copy"});
  fault.remedy =
      "A phase ends only when the two are equal. Give expect_tx the bytes of all its copies; a "
      "tensor copy brings its whole box, also at the tensor's edge.";
}

void report_wait(Watch& watch, const Warp& warp) {
  const Place& place = watch.place(watch[warp].async.awaited_at);
  const std::string thread = watch.thread_name(warp, watch[warp].async.awaiting_lane);
  if (Fault* fault = watch.faults.add("hang", place, 0, nullptr)) {
    fault->message = "a wait for an mbarrier's phase that never ends";
    fault->note = thread + " waits for ever";
    fault->remedy =
        "Does the count given to mbarrier.init equal the arrivals of one phase, and does the "
        "parity flip each time round? Every other thread has exited or is waiting too.";
    if (const Transactions* count = wrong_count(watch, warp)) describe_count(watch, *fault, *count);
  }
}

bool waits_for_mbarrier(Watch& watch, const Warp& warp) {
  const AsyncWarpShadow& own = watch[warp].async;
  return own.awaited != nullptr &&
         std::any_of(warp.paths.begin(), warp.paths.end(), [&](const Path& path) {
           return path.state == Path::State::kAsleep && has_lane(path.lanes, own.awaiting_lane);
         });
}

// PTX ISA, "mbarrier": a phase takes no more arrivals than its count, and some thread must have
// seen it end before the first arrival of the next.
void check_arrival(Watch& watch, const event::MbarrierChange& change, const Transactions& count) {
  if (change.arrivals == 0 || (change.arrivals <= change.pending && !count.awaits_test)) return;
  const auto& [warp, instruction, lane] = change.issuer;
  Fault* fault = watch.report("divergent-barrier", warp, instruction);
  if (fault == nullptr) return;
  fault->message = "more arrivals at an mbarrier than its count of " + std::to_string(change.count);
  fault->note =
      watch.thread_name(warp, lane) +
      (count.awaits_test ? " arrives after a phase that nobody has waited for"
                         : " arrives in a phase that lacks " + std::to_string(change.pending));
  fault->remedy =
      "mbarrier.init takes the arrivals of one phase. Every thread that runs an arrive counts, and "
      "so does an arrive.expect_tx.";
}

}  // namespace

void note_mbarrier_init(Watch& watch, const Request& request) {
  for (const unsigned lane : EachLane(request.shape->lanes)) {
    const std::byte* mbarrier = request.data_of(lane);
    mbarriers_around(watch, request.warp, mbarrier)[mbarrier].awaits_test = false;
  }
}

void note_mbarrier_change(Watch& watch, const event::MbarrierChange& change) {
  const Issuer& issuer = change.issuer;
  const bool counts = change.expected_bytes != 0 || change.copied_bytes != 0;
  Transactions& count = mbarriers_around(watch, issuer.warp, change.mbarrier)[change.mbarrier];
  check_arrival(watch, change, count);
  const std::uint32_t place = watch.place_of(*issuer.warp.frame, issuer.instruction);
  count.expected += change.expected_bytes;
  count.copied += change.copied_bytes;
  count.has_copies = count.has_copies || change.copied_bytes != 0;
  if (counts) (change.expected_bytes != 0 ? count.expected_at : count.copied_at) = place;
  if (!change.starts_phase) return;
  ++count.phases.open;
  count.awaits_test = true;
  count.expected = count.copied = 0;
}

void note_mbarrier_test(Watch& watch, const event::MbarrierTest& test, TileGuard& tiles) {
  const auto& [issuer, lanes, mbarrier, passed] = test;
  const Warp& warp = issuer.warp;
  AsyncWarpShadow& own = watch[warp].async;
  if (!passed) {
    own.awaited = mbarrier;
    own.awaited_at = watch.place_of(*warp.frame, issuer.instruction);
    own.awaiting_lane = issuer.lane;
    return;
  }
  if (has_lane(lanes, own.awaiting_lane)) own.awaited = nullptr;
  auto& mbarriers = watch[*warp.block].async.mbarriers;
  const auto found = mbarriers.find(mbarrier);
  if (found == mbarriers.end()) return;
  found->second.awaits_test = false;
  if (!found->second.has_copies) return;
  Sequence& phases = found->second.phases;
  tiles.on_wait(phases, warp, lanes, phases.open);
}

bool report_wait_at_mbarrier(Watch& watch, const std::vector<Block*>& blocks) {
  for (const bool needs_count : {true, false}) {
    for (const Block* block : blocks) {
      for (const Warp& warp : block->warps) {
        if (waits_for_mbarrier(watch, warp) &&
            (!needs_count || wrong_count(watch, warp) != nullptr)) {
          report_wait(watch, warp);
          return true;
        }
      }
    }
  }
  return false;
}

}  // namespace warpsim
