#include "observers/checks/async/tiles.h"

#include <algorithm>
#include <string>
#include <utility>

#include "machine/targets.h"

namespace warpsim {
namespace {

using Async = AsyncOperation::Kind;
using Columns = AsyncArrayShadow;

}  // namespace

std::string action_of(const Watch& watch, const Request& request, unsigned lane) {
  const std::string verb = " " + verb_of(request.kind) + " it";
  const Instruction& instruction = request.instruction;
  if (!instruction.memory.async_proxy) return watch.thread_name(request.warp, lane) + verb;
  if (instruction.role == Role::kMatrix) {
    return "the wgmma of " + watch.thread_name(request.warp, 0) + verb;
  }
  return "the bulk copy of " + watch.thread_name(request.warp, lane) + verb;
}

TileGuard::TileGuard(Watch& watch, RaceDetector& races, ProxyFences& fences)
    : watch_(watch),
      races_(races),
      fences_(fences),
      enabled_(watch.request.kernel->uses_async_proxy) {}

void TileGuard::start(AsyncOperation::Kind kind, const Issuer& issuer, const Sequence* sequence,
                      std::uint32_t group) {
  const Warp& warp = issuer.warp;
  const std::uint32_t place = watch_.place_of(*warp.frame, issuer.instruction);
  std::deque<AsyncOperation>& operations = watch_[*warp.block].async.operations;
  const bool repeats = !operations.empty() && operations.back().place == place &&
                       operations.back().sequence == sequence && operations.back().group == group;
  if (!repeats) {
    operations.push_back(
        {kind, sequence, group, place, warp.block->number, thread_of(warp, issuer.lane)});
  }
  current_ = &operations.back();
  enabled_ = true;
  verdicts_ = {};
}

void TileGuard::on_block_start(const Block& block) {
  watch_[block].async.clear();
  for (const Warp& warp : block.warps) watch_[warp].async = {};
  for (const auto& array : block.shared) {
    if (!array) continue;
    for (auto& cells : watch_[*array].async.columns) cells.clear();
    watch_[*array].async.thread_stores.clear();
  }
}

void TileGuard::on_bulk_copy(const event::BulkCopyStart& copy) {
  const Issuer& issuer = copy.issuer;
  AsyncBlockShadow& home = watch_[copy.home].async;
  const bool stores = copy.mbarrier == nullptr;
  const Sequence& groups = stores ? home.bulk_stores[thread_of(issuer.warp, issuer.lane)]
                                  : home.mbarriers[copy.mbarrier].phases;
  start(stores ? Async::kBulkStore : Async::kCopy, issuer, &groups, groups.open);
}

void TileGuard::on_multiply(const Issuer& issuer) {
  const Warp& warp = issuer.warp;
  start(Async::kMultiply, issuer,
        &watch_[*warp.block].async.multiplies[warp.index / kWarpsPerGroup],
        watch_[warp].async.committed);
}

void TileGuard::on_bulk_commit(const Warp& warp, LaneMask lanes) {
  for (const unsigned lane : EachLane(lanes)) {
    ++watch_[*warp.block].async.bulk_stores[thread_of(warp, lane)].open;
  }
}

void TileGuard::on_bulk_wait(const Warp& warp, LaneMask lanes, std::uint32_t pending) {
  for (const unsigned lane : EachLane(lanes)) {
    Sequence& groups = watch_[*warp.block].async.bulk_stores[thread_of(warp, lane)];
    on_wait(groups, warp, lane_bit(lane), groups.open - std::min(groups.open, pending));
  }
}

void TileGuard::on_multiply_wait(const Warp& warp, std::uint32_t pending) {
  AsyncWarpShadow& groups = watch_[warp].async;
  if (groups.committed > groups.completed + pending) groups.completed = groups.committed - pending;
  on_wait(watch_[*warp.block].async.multiplies[warp.index / kWarpsPerGroup], warp, kAllLanes,
          groups.completed);
}

void TileGuard::on_wait(Sequence& sequence, const Warp& warp, LaneMask lanes,
                        std::uint32_t completed) {
  if (completed == 0 || (!sequence.waits.empty() && completed < sequence.waits.back().completed)) {
    return;
  }
  sequence.waits.push_back({races_.order().now(warp), lanes, completed});
}

LaneMask TileGuard::lanes_after(const AsyncOperation& operation, const Warp& warp, LaneMask lanes) {
  const std::vector<Sequence::Wait>& waits = operation.sequence->waits;
  const HappensBefore& order = races_.order();
  LaneMask rest = lanes;
  for (auto wait = waits.rbegin();
       rest != 0 && wait != waits.rend() && wait->completed > operation.group; ++wait) {
    if (wait->stamp.block != warp.block->number || wait->stamp.warp != warp.index) {
      if (order.any_precedes(wait->stamp, wait->lanes, warp, lanes)) return lanes;
      continue;
    }
    rest &= ~wait->lanes;
    for (const unsigned lane : EachLane(rest)) {
      if (order.precedes(wait->stamp, first_lane(wait->lanes), warp, lane)) rest &= ~lane_bit(lane);
    }
  }
  return lanes & ~rest;
}

void TileGuard::check(const Request& request) {
  const Instruction& instruction = request.instruction;
  const bool asynchronous = instruction.memory.async_proxy;
  if (!asynchronous) verdicts_ = {};
  check_column(request, Columns::kFill);
  if (request.kind != AccessKind::kLoad) {
    for (unsigned column = Columns::kCopyRead; column < verdicts_.size(); ++column) {
      check_column(request, column);
    }
  }
  if (asynchronous) {
    check_against_threads(request);
    leave_marks(request);
  } else if (instruction.role == Role::kStore || instruction.role == Role::kMatrixStore) {
    mark_thread_store(request);
  }
}

void TileGuard::check_column(const Request& request, unsigned column) {
  const auto& cells = watch_[*request.target.shared].async.columns[column];
  if (cells.empty()) return;
  // Which lane reads what is the simulator's own choice in a wgmma, so the warp counts as one.
  const bool whole_warp = request.instruction.role == Role::kMatrix;
  Verdict& verdict = verdicts_[column];
  for (const unsigned lane : EachLane(request.shape->lanes)) {
    const AsyncOperation* earlier = cells[request.offset_of(lane) / kCellBytes];
    if (earlier == nullptr || (earlier == current_ && request.instruction.memory.async_proxy)) {
      continue;
    }
    if (verdict.sequence != earlier->sequence || verdict.group != earlier->group) {
      verdict = {
          earlier->sequence, earlier->group,
          lanes_after(*earlier, request.warp, whole_warp ? kAllLanes : request.shape->lanes)};
    }
    if (whole_warp ? verdict.lanes == 0 : !has_lane(verdict.lanes, lane)) {
      return report_early(request, lane, *earlier);
    }
  }
}

void TileGuard::check_against_threads(const Request& request) {
  const unsigned lane = first_lane(request.shape->lanes);
  const bool reads = request.kind == AccessKind::kLoad;
  if (const std::optional<Stamp> rival = races_.find_unordered(request)) {
    Fault* fault = report("race", request, rival->place);
    if (fault == nullptr) return;
    fault->message = "race on " + watch_.target_name(request.target);
    fault->note = action_of(watch_, request, lane);
    fault->related[0].note = "warp " + std::to_string(rival->warp) + " may still be " +
                             (rival->kind == AccessKind::kLoad ? "reading" : "writing");
    fault->remedy =
        reads ? "After the writes, call fence.proxy.async and then a barrier, before this reads."
              : "Refill a tile only after its users have arrived at an mbarrier that this thread "
                "waits for, or after a __syncthreads().";
    return;
  }
  const auto& stores = watch_[*request.target.shared].async.thread_stores;
  const ThreadStore* judged = nullptr;
  for (const unsigned each : EachLane(reads && !stores.empty() ? request.shape->lanes : 0)) {
    const ThreadStore* store = stores[request.offset_of(each) / kCellBytes];
    if (store == nullptr || std::exchange(judged, store) == store) continue;
    if (fences_.is_fenced(*store, request)) continue;
    objects_.insert(identity_of(request.target));
    return fences_.report(*store, request, action_of(watch_, request, lane));
  }
}

void TileGuard::mark_thread_store(const Request& request) {
  auto& stores = watch_[*request.target.shared].async.thread_stores;
  stores.resize(request.target.size / kCellBytes + 1);
  const ThreadStore* store = fences_.on_store(request);
  for (const unsigned lane : EachLane(request.shape->lanes)) {
    stores[request.offset_of(lane) / kCellBytes] = store;
  }
}

void TileGuard::leave_marks(const Request& request) {
  unsigned column = Columns::kFill;
  if (request.kind == AccessKind::kLoad) {
    column = current_->kind == Async::kMultiply
                 ? Columns::kFirstMultiply + request.warp.index / kWarpsPerGroup
                 : unsigned{Columns::kCopyRead};
  }
  auto& [columns, thread_stores] = watch_[*request.target.shared].async;
  columns[column].resize(request.target.size / kCellBytes + 1);
  for (const unsigned lane : EachLane(request.shape->lanes)) {
    const std::size_t cell = request.offset_of(lane) / kCellBytes;
    if (column == Columns::kFill) {
      for (auto& cells : columns) {
        if (!cells.empty()) cells[cell] = nullptr;
      }
      if (!thread_stores.empty()) thread_stores[cell] = nullptr;
    }
    columns[column][cell] = current_;
  }
}

Fault* TileGuard::report(const char* kind, const Request& request, std::uint32_t other_place) {
  const Place& other = watch_.place(other_place);
  const void* object = identity_of(request.target);
  Fault* fault = watch_.faults.add(
      kind, watch_.place(watch_.place_of(*request.warp.frame, request.instruction)), other.line_id,
      object);
  if (fault != nullptr) fault->related = {{other.line, ""}};
  objects_.insert(object);
  return fault;
}

void TileGuard::report_early(const Request& request, unsigned lane, const AsyncOperation& earlier) {
  const bool reads = request.kind == AccessKind::kLoad;
  Fault* fault = report(reads ? "missing-sync" : "race", request, earlier.place);
  if (fault == nullptr) return;
  const std::string tile = watch_.target_name(request.target);
  const std::string thread = watch_.thread_name(earlier.block, earlier.thread);
  std::string& other_note = fault->related[0].note;
  fault->note = action_of(watch_, request, lane);
  if (reads) {
    fault->message = "read of " + tile + " before its bulk copy was waited for";
    other_note = "the copy of " + thread + " may be under way";
    fault->remedy =
        "Wait for the copy's mbarrier first, with the parity of the copy's phase. Its expect_tx "
        "must count the bytes of every copy of that phase.";
  } else if (earlier.kind == Async::kMultiply) {
    fault->message = tile + " is overwritten while a wgmma may be reading it";
    other_note = "the wgmma of " + thread + " may be under way";
    fault->remedy =
        "A wgmma reads its tiles until wgmma.wait_group has covered its group. Release the tile "
        "after that wait, and let the writer wait for the release.";
  } else if (earlier.kind == Async::kBulkStore) {
    fault->message = tile + " is overwritten while a bulk store may be reading it";
    other_note = "the store of " + thread + " may be under way";
    fault->remedy =
        "Let that thread call cp.async.bulk.commit_group and cp.async.bulk.wait_group.read, and "
        "put a barrier between that and the write.";
  } else {
    fault->message = tile + " is overwritten while a bulk copy may be using it";
    other_note = "the copy of " + thread + " may be under way";
    fault->remedy =
        "Before refilling a tile, wait until its readers have released it: they arrive at an "
        "mbarrier, and the writer waits for that phase.";
  }
}

}  // namespace warpsim
