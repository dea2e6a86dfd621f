#include "observers/checks/async/proxies.h"

#include <algorithm>

#include "machine/targets.h"

namespace warpsim {
namespace {

// A fence looks at so many of a block's stores again. Earlier ones count as fenced by it.
constexpr std::size_t kRecentStores = 256;

UnfencedStores& stores_beside(AsyncBlockShadow& block, const Target& target) {
  return target.shared != nullptr ? block.shared_stores : block.global_stores;
}

}  // namespace

const ThreadStore* ProxyFences::on_store(const Request& request) {
  const Warp& warp = request.warp;
  AsyncBlockShadow& block = watch_[*warp.block].async;
  ThreadStore store{order_.now(warp), request.shape->lanes, fences_};
  store.stamp.kind = AccessKind::kStore;
  store.stamp.place = watch_.place_of(*warp.frame, request.instruction);
  std::vector<ThreadStore*>& recent = stores_beside(block, request.target).recent;
  const bool repeats = !recent.empty() && recent.back()->stamp == store.stamp &&
                       recent.back()->lanes == store.lanes &&
                       recent.back()->fences_before == fences_;
  if (!repeats) {
    auto& owner = request.target.shared != nullptr ? block.thread_stores : global_stores_;
    recent.push_back(&owner.emplace_back(store));
  }
  return recent.back();
}

void ProxyFences::apply_fence(UnfencedStores& stores, const Warp& warp, LaneMask lanes) {
  stores.last_fence = fences_;
  const Stamp now = order_.now(warp);
  for (ThreadStore* store : stores.recent) {
    LaneMask known = 0;
    for (const ThreadStore::Fence& fence : store->fences) {
      if (order_.any_precedes(fence.stamp, fence.lanes, warp, lanes)) known |= fence.covered;
    }
    LaneMask covered = store->stamp.warp == warp.index ? store->lanes & lanes & ~known : 0;
    for (const unsigned writer : EachLane(store->lanes & ~known & ~covered)) {
      if (order_.any_precedes(store->stamp, lane_bit(writer), warp, lanes)) {
        covered |= lane_bit(writer);
      }
    }
    if (covered != 0) store->fences.push_back({now, lanes, covered});
  }
  const auto kept = stores.recent.end() - std::min(stores.recent.size(), kRecentStores);
  std::for_each(stores.recent.begin(), kept, [](ThreadStore* store) { store->settled = true; });
  stores.recent.erase(stores.recent.begin(), kept);
}

void ProxyFences::on_fence(const Warp& warp, LaneMask lanes, ptx::Space space) {
  ++fences_;
  AsyncBlockShadow& block = watch_[*warp.block].async;
  if (space != ptx::Space::kGlobal) apply_fence(block.shared_stores, warp, lanes);
  if (space != ptx::Space::kShared) apply_fence(block.global_stores, warp, lanes);
}

bool ProxyFences::is_fenced(const ThreadStore& store, const Request& request) const {
  const Warp& warp = request.warp;
  if (store.settled) return true;
  // Between blocks, a later fence in either counts: the race check judges the flag.
  const bool remote = store.stamp.block != warp.block->number;
  const UnfencedStores& own = stores_beside(watch_[*warp.block].async, request.target);
  if (remote && own.last_fence > store.fences_before) return true;
  LaneMask covered = 0;
  for (const ThreadStore::Fence& fence : store.fences) {
    if (remote || order_.any_precedes(fence.stamp, fence.lanes, warp, request.shape->lanes)) {
      covered |= fence.covered;
    }
    if (covered == store.lanes) return true;
  }
  return false;
}

void ProxyFences::report(const ThreadStore& store, const Request& request,
                         const std::string& action) {
  const Place& stored_at = watch_.place(store.stamp.place);
  const Place& read_at = watch_.place(watch_.place_of(*request.warp.frame, request.instruction));
  Fault* fault =
      watch_.faults.add("missing-sync", read_at, stored_at.line_id, identity_of(request.target));
  if (fault == nullptr) return;
  LaneMask unfenced = store.lanes;
  for (const ThreadStore::Fence& fence : store.fences) unfenced &= ~fence.covered;
  const unsigned writer =
      store.stamp.warp * kWarpSize + first_lane(unfenced != 0 ? unfenced : store.lanes);
  fault->message = "no proxy fence between a store to " + watch_.target_name(request.target) +
                   " and its asynchronous read";
  fault->note = action;
  fault->related = {{stored_at.line, watch_.thread_name(store.stamp.block, writer) + " writes it"}};
  fault->remedy =
      "Bulk copies and wgmma may not see a thread's stores, even after a barrier. Let each writer "
      "call fence.proxy.async before that barrier.";
  if (request.target.shared == nullptr) fault->remedy += " One for .shared alone will not do.";
}

}  // namespace warpsim
