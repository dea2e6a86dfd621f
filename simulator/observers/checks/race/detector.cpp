#include "observers/checks/race/detector.h"

#include <algorithm>

#include "observers/checks/race/inspection.h"

namespace warpsim {
namespace {

constexpr std::size_t kMaxDeferredLoads = 1 << 14;

Strength strength_of(const Request& request, const Place& place, bool has_polled) {
  const Instruction& instruction = request.instruction;
  const Ordering ordering = instruction.memory.ordering;
  // `old = *p` before a loop of atomicCAS is safe: the atomic checks it.
  if (ordering == Ordering::kWeak || request.kind == AccessKind::kStore) {
    const bool plain = ordering == Ordering::kWeak && !instruction.uses.atomic;
    const bool lands = instruction.role == Role::kAsyncCopy;
    return plain || lands ? Strength::kPlain : Strength::kStrong;
  }
  const AccessShape& shape = *request.shape;
  const bool reads_a_flag = instruction.uses.branch && lane_count(shape.leaders) == 1;
  if (ordering != Ordering::kVolatile || instruction.uses.poll || reads_a_flag ||
      place.in_library) {
    return Strength::kStrong;
  }
  const bool steers = instruction.uses.branch || has_polled;
  return steers ? Strength::kHint : Strength::kVolatile;
}

// Marks the loads that were put off because there was no store that they could race with.
void mark_deferred_loads(SharedShadow& shadow, History& history) {
  for (const DeferredLoad& load : shadow.deferred) {
    const Mark mark = history.mark_of(load.stamp);
    shadow.pages.keep_up_with(history.generation());
    mark_load(*load.shape, load.offset, mark, history, shadow.pages);
  }
  shadow.deferred.clear();
}

}  // namespace

// The blocks of a cluster can reach each other's arrays, so they keep one history.
History& RaceDetector::history_of(const Block& block) {
  return watch_[*block.cluster->blocks[0]].history;
}

void RaceDetector::forget_shared_accesses(const Block& block) {
  watch_[block].history.forget();
  for (const auto& array : block.shared) {
    if (!array) continue;
    watch_[*array].deferred.clear();
    watch_[*array].stored = false;
  }
}

RaceDetector::RaceDetector(Watch& watch) : watch_(watch), order_(watch), reporter_(watch) {
  const std::vector<std::uint64_t> words = watch.parameter_words();
  std::uint64_t written = watch.request.kernel->entry->written_parameters;
  for (const std::uint64_t pointer : words) {
    if ((written & 1U) != 0) written_.push_back(watch.memory.find(pointer));
    written >>= 1;
  }
}

bool RaceDetector::may_be_written(const Allocation& allocation) const {
  using Kind = Allocation::Kind;
  const bool is_variable = allocation.kind == Kind::kVariable ||
                           (allocation.kind == Kind::kManaged && !allocation.name.empty());
  return is_variable || watch_.request.kernel->entry->writes_anywhere ||
         std::find(written_.begin(), written_.end(), &allocation) != written_.end();
}

Stamp RaceDetector::stamp_of(const Request& request) const {
  const Instruction& instruction = request.instruction;
  const Frame& frame = *request.warp.frame;
  Stamp stamp = order_.now(request.warp);
  stamp.place = frame.caller == nullptr ? instruction.place : watch_.place_of(frame, instruction);
  if (copy_place_ && request.kind == AccessKind::kStore) stamp.place = *copy_place_;
  stamp.kind = request.kind;
  if (instruction.memory.ordering != Ordering::kWeak || instruction.uses.atomic) {
    stamp.strength = strength_of(request, watch_.place(instruction.place),
                                 watch_[*request.warp.block].has_polled);
    stamp.block_scope = instruction.memory.block_scope && request.target.shared == nullptr;
  }
  return stamp;
}

void RaceDetector::check(const Request& request, History& history, Pages& pages) {
  const Stamp stamp = stamp_of(request);
  const Mark mark = history.mark_of(stamp);
  pages.keep_up_with(history.generation());
  // An acquiring access is itself ordered after what it acquires. But a wait on an mbarrier can
  // acquire nothing unless it comes after mbarrier.init.
  const bool strong = stamp.strength != Strength::kPlain;
  const bool waits = strong && request.instruction.op == Op::kMbarrierTest;
  if (strong && !waits) order_.on_strong_access(request);
  inspect({request, stamp, mark, history, pages, order_, reporter_, watch_[*request.warp.block]});
  if (!strong) return;
  if (waits) order_.on_strong_access(request);
  BlockShadow& block = watch_[*request.warp.block];
  const LaneMask leaders = request.shape->leaders;
  if (request.kind == AccessKind::kAtomic && request.instruction.uses.any &&
      request.target.shared == nullptr && lane_count(leaders) == 1) {
    block.drawn[request.data_of(first_lane(leaders))] = history.next();
  }
  if (!request.instruction.uses.poll) return;
  block.has_polled = true;
  for (const unsigned lane : EachLane(leaders)) {
    block.polled[request.data_of(lane)] = history.next();
  }
}

void RaceDetector::on_shared_access(const Request& request) {
  SharedShadow& shadow = watch_[*request.target.shared];
  History& history = history_of(*request.warp.block);
  if (request.warp.cluster_arrived != 0) watch_[*request.warp.block->cluster].orders_all = false;
  const bool plain_load =
      request.kind == AccessKind::kLoad && request.instruction.memory.ordering == Ordering::kWeak;
  if (plain_load && !shadow.stored) {
    if (shadow.deferred.size() == kMaxDeferredLoads) mark_deferred_loads(shadow, history);
    shadow.deferred.push_back({stamp_of(request), request.shape, request.offset});
    return;
  }
  shadow.stored = shadow.stored || request.kind != AccessKind::kLoad;
  mark_deferred_loads(shadow, history);
  check(request, history, shadow.pages);
}

std::optional<Stamp> RaceDetector::find_unordered(const Request& request) {
  SharedShadow& shadow = watch_[*request.target.shared];
  History& history = history_of(*request.warp.block);
  if (request.kind != AccessKind::kLoad) {
    mark_deferred_loads(shadow, history);
  } else if (!shadow.stored) {
    return std::nullopt;
  }
  shadow.pages.keep_up_with(history.generation());
  const Mark rival = find_rival(request, history, shadow.pages, order_);
  return rival != 0 ? std::optional(history[rival]) : std::nullopt;
}

void RaceDetector::on_global_access(const Request& request) {
  const Allocation& allocation = *request.target.allocation;
  if (request.kind == AccessKind::kLoad && !may_be_written(allocation)) return;
  check(request, history_,
        pages_.try_emplace(&allocation, allocation.size + skew_of(request.target)).first->second);
}

void RaceDetector::on_barrier_complete(const Block& block, unsigned number) {
  const bool alone = block.cluster->blocks.size() == 1;
  if (order_.on_barrier_complete(block, number) && alone) forget_shared_accesses(block);
}

void RaceDetector::on_cluster_barrier_complete(const Cluster& cluster) {
  if (!order_.on_cluster_barrier_complete(cluster)) return;
  for (const Block* block : cluster.blocks) forget_shared_accesses(*block);
}

void RaceDetector::on_block_start(const Block& block) {
  order_.on_block_start(block);
  forget_shared_accesses(block);
  if (watch_[block].has_polled) watch_[block].polled = {};
  watch_[block].has_polled = false;
  if (!watch_[block].drawn.empty()) watch_[block].drawn = {};
}

}  // namespace warpsim
