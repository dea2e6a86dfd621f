#include "observers/checks/async/global.h"

#include <algorithm>
#include <cstring>

namespace warpsim {

void GlobalGuard::on_bulk_copy(const event::BulkCopyStart& copy) {
  if (copy.mbarrier != nullptr) return;
  const auto& [warp, instruction, lane] = copy.issuer;
  const unsigned thread = thread_of(warp, lane);
  bulk_stores_.push_back({AsyncOperation::Kind::kBulkStore, &groups_[{warp.block->number, thread}],
                          watch_[*warp.block].async.bulk_stores[thread].open,
                          watch_.place_of(*warp.frame, instruction), warp.block->number, thread});
}

void GlobalGuard::on_bulk_wait(const Warp& warp, LaneMask lanes, std::uint32_t pending) {
  for (const unsigned lane : EachLane(lanes)) {
    const auto groups = groups_.find({warp.block->number, thread_of(warp, lane)});
    if (groups == groups_.end()) continue;
    const std::uint32_t open = watch_[*warp.block].async.bulk_stores[thread_of(warp, lane)].open;
    tiles_.on_wait(groups->second, warp, lane_bit(lane), open - std::min(open, pending));
  }
}

void GlobalGuard::check(const Request& request) {
  const bool asynchronous = request.instruction.memory.async_proxy;
  const std::size_t cells = request.target.size / kCellBytes + 1;
  Writes& writes = writes_[request.target.allocation];
  if (!writes.in_bulk.empty()) check_waited_for(request, writes);

  const std::size_t first = request.offset / kCellBytes;  // a bulk copy's request has one lane
  if (request.kind == AccessKind::kLoad) {
    if (!asynchronous || writes.by_threads.empty()) return;
    const ThreadStore* store = writes.by_threads[first];
    if (store == nullptr || fences_.is_fenced(*store, request)) return;
    fences_.report(*store, request, action_of(watch_, request, first_lane(request.shape->lanes)));
  } else if (asynchronous) {
    writes.in_bulk.resize(cells);
    writes.in_bulk[first] = &bulk_stores_.back();
    if (!writes.by_threads.empty()) writes.by_threads[first] = nullptr;
  } else {
    writes.by_threads.resize(cells);
    const ThreadStore* store = fences_.on_store(request);
    for (const unsigned lane : EachLane(request.shape->lanes)) {
      writes.by_threads[request.offset_of(lane) / kCellBytes] = store;
    }
  }
}

void GlobalGuard::check_waited_for(const Request& request, const Writes& writes) {
  const AsyncOperation* judged = nullptr;
  LaneMask after = 0;
  for (const unsigned lane : EachLane(request.shape->lanes)) {
    const AsyncOperation* store = writes.in_bulk[request.offset_of(lane) / kCellBytes];
    if (store == nullptr) continue;
    if (std::exchange(judged, store) != store) {
      after = tiles_.lanes_after(*store, request.warp, request.shape->lanes);
    }
    if (has_lane(after, lane)) continue;
    const bool same_value =
        request.kind == AccessKind::kStore &&
        std::memcmp(request.value_of(lane), request.data_of(lane), request.shape->bytes) == 0;
    if (!same_value) return report_early(request, lane, *store);
  }
}

void GlobalGuard::report_early(const Request& request, unsigned lane, const AsyncOperation& store) {
  const Place& stored_at = watch_.place(store.place);
  Fault* fault = watch_.faults.add(
      "missing-sync", watch_.place(watch_.place_of(*request.warp.frame, request.instruction)),
      stored_at.line_id, request.target.allocation);
  if (fault == nullptr) return;
  fault->message =
      "use of " + watch_.target_name(request.target) + " while a bulk store may be writing it";
  fault->note = action_of(watch_, request, lane);
  fault->related = {
      {stored_at.line,
       "the store of " + watch_.thread_name(store.block, store.thread) + " may be under way"}};
  fault->remedy =
      "wait_group.read says only that the tile has been read. Let that thread call "
      "cp.async.bulk.wait_group without .read, before the barrier or the flag.";
}

}  // namespace warpsim
