#include "observers/checks/monitor.h"

#include <algorithm>

#include "machine/cluster.h"
#include "machine/grid.h"
#include "observers/checks/async/accumulators.h"
#include "observers/checks/async/departure.h"
#include "observers/checks/async/operands.h"
#include "observers/checks/barriers.h"
#include "observers/checks/bypass.h"
#include "observers/checks/clusters.h"
#include "observers/checks/dependency.h"
#include "observers/checks/masks.h"
#include "observers/counters/traffic.h"

namespace warpsim {
namespace {

OriginId* origins_of(Frame& frame, unsigned lane, std::size_t offset) {
  return frame.shadow.locals.data() + lane * frame.lane_stride + offset;
}

bool moves_matrix(const Instruction& instruction) {
  return instruction.role == Role::kMatrixLoad || instruction.role == Role::kMatrixStore;
}

// Tells the runtime, which compares it with the work of other streams.
void announce_touch(const Grid& grid, const Request& request, LaneMask early) {
  const Shape& shape = *request.shape;
  const Instruction& instruction = request.instruction;
  const SourceLine& where = grid.place(grid.place_of(*request.warp.frame, instruction)).line;
  const bool strong = instruction.memory.ordering != Ordering::kWeak;
  for (const unsigned lane : EachLane(shape.contiguous ? 1 : shape.leaders)) {
    grid.request.on_global_touch({*request.target.allocation, request.offset_of(lane),
                                  shape.contiguous ? shape.span : shape.bytes, request.kind, where,
                                  strong, instruction.memory.system_scope, early != 0});
  }
}

}  // namespace

Monitor::Monitor(Grid& grid)
    : grid_(grid),
      races_(grid),
      tiles_(grid, races_),
      origins_(grid),
      registers_(grid, origins_),
      memory_(grid, origins_, registers_) {}

void Monitor::on_block_start(Block& block) {
  RaceDetector::on_block_start(block);
  block.shadow.visits.clear();
  block.shadow.async.clear();
  block.shadow.has_awaited_dependency = block.shadow.triggered_early = false;
  for (Warp& warp : block.warps) {
    warp.shadow.after_dependency = 0;
    warp.shadow.async = {};
    warp.shadow.step_count = 0;
    warp.shadow.stalled_at = WarpShadow{}.stalled_at;
  }
  for (const auto& array : block.shared) {
    if (!array) continue;
    array->shadow.defined.erase(0, array->data.size());
    array->shadow.origins.clear();
    for (auto& cells : array->shadow.async.columns) cells.clear();
  }
}

void Monitor::on_cluster_start(Cluster& cluster) {
  cluster.shadow = {};
  races_.order().on_cluster_start(cluster);
}

void Monitor::on_cluster_end(Cluster& cluster) {
  check_departures(cluster, races_.order());
  for (const Block* block : cluster.blocks) {
    check_copies_ended(grid_, *block);
    const BlockShadow& shadow = block->shadow;
    if (shadow.has_awaited_dependency && !shadow.triggered_early) releases_early_ = false;
  }
}

void Monitor::on_shared_array(SharedArray& array) {
  array.shadow.defined = ByteSet(array.data.size());
  array.shadow.pages = Pages(array.data.size());
}

void Monitor::on_enter(Frame& frame) {
  RegisterTaints::on_enter(frame);
  frame.shadow.sums.clear();
  frame.shadow.locals.assign(frame.locals.size(), kNeverWritten);
  frame.shadow.loops.resize(frame.function->loops.size());
  for (LoopWatch& watch : frame.shadow.loops) watch.restart();
}

void Monitor::on_pass(Frame& from, std::size_t source, Frame& to, std::size_t destination,
                      std::size_t bytes, LaneMask lanes) {
  for (const unsigned lane : EachLane(lanes)) {
    std::copy_n(origins_of(from, lane, source), bytes, origins_of(to, lane, destination));
  }
}

void Monitor::on_result(Frame& frame, const LocalObject& result, unsigned lane) {
  std::fill_n(origins_of(frame, lane, result.begin), result.end - result.begin, kDefined);
}

void Monitor::on_access(const Request& request) {
  if (request.target.shared != nullptr) {
    if (is_remote(request.warp, request.target)) check_visit(request, races_.order());
    tiles_.on_access(request);
    if (!request.instruction.memory.async_proxy) races_.on_shared_access(request);
  } else if (request.target.allocation != nullptr) {
    races_.on_global_access(request);
    LaneMask early = 0;
    if (grid_.request.dependent) {
      early = ahead_of_wait(request.warp, request.shape->lanes, races_.order());
      count_early_lanes(request, early);
    }
    if (grid_.request.on_global_touch) announce_touch(grid_, request, early);
  }
}

void Monitor::on_load(const Request& request) {
  memory_.on_load(request);
  on_access(request);
}

void Monitor::on_store(const Request& request) {
  if (request.target.frame == nullptr)
    note_step(request.warp, request.instruction, request.shape->lanes);
  on_access(request);
  memory_.on_store(request);
  races_.attribute_stores_to(std::nullopt);
}

void Monitor::on_atomic(const Request& request) {
  note_step(request.warp, request.instruction, request.shape->lanes);
  on_access(request);
  memory_.on_atomic(request);
}

void Monitor::on_fence(const Context& context, const Instruction& instruction) {
  races_.order().on_fence(context.warp, instruction.memory.block_scope);
}

void Monitor::before_meeting(Warp& warp, const Path& path) {
  check_masks(warp, path);
  registers_.before_meeting(warp, path);
  const Instruction& instruction = path.instruction();
  if (!moves_matrix(instruction)) return;
  // Which lane moves which element is not specified, so the warp counts as one thread here.
  HappensBefore::on_warp_sync(warp, true);
  Taint data;
  if (instruction.role == Role::kMatrixStore) {
    data = registers_.read(warp, instruction, instruction.in.back(), kAllLanes);
  }
  memory_.start_transfer(data.lanes == kAllLanes ? data : Taint{});
}

void Monitor::after_meeting(Warp& warp, const Path& path) {
  const Instruction& instruction = path.instruction();
  if (instruction.role == Role::kVote) RegisterTaints::on_vote(warp, path);
  if (instruction.role != Role::kMatrixLoad || !memory_.all_undefined()) return;
  for (const Slot out : instruction.out) {
    RegisterTaints::write(*path.frame, out, kAllLanes, {kAllLanes, memory_.transferred().origin});
  }
}

void Monitor::on_warp_sync(Warp& warp, const Instruction& instruction) {
  HappensBefore::on_warp_sync(warp,
                              instruction.role == Role::kWarpBarrier || moves_matrix(instruction));
}

void Monitor::on_barrier_arrival(Warp& warp, unsigned number) {
  races_.order().on_barrier_arrival(warp, number);
}

void Monitor::on_barrier_complete(Block& block, unsigned number) {
  check_barrier(block, number);
  races_.on_barrier_complete(block, number);
  for (Warp& warp : block.warps) warp.shadow.step_count = 0;
}

void Monitor::on_cluster_arrival(Warp& warp, const Path& path) {
  check_cluster_arrival(warp, path);
  races_.order().on_cluster_arrival(warp, path.instruction().memory.ordering != Ordering::kRelaxed);
}

void Monitor::on_dependency_wait(Warp& warp, LaneMask lanes) {
  note_dependency_wait(warp, lanes, races_.order());
}

void Monitor::on_launch_trigger(Warp& warp, LaneMask lanes) {
  if (ahead_of_wait(warp, lanes, races_.order()) != 0) warp.block->shadow.triggered_early = true;
}

void Monitor::on_async_copy_start(Warp& warp, PendingCopy& copy) {
  copy.taint = memory_.transferred();
  copy.place = grid_.place_of(*warp.frame, *copy.instruction);
  memory_.start_transfer({copy.lanes, origins_.add(Origin::Kind::kCopy, warp, *copy.instruction,
                                                   first_lane(copy.lanes))});
}

void Monitor::on_async_copy_finish(const PendingCopy& copy) {
  memory_.start_transfer(copy.taint);
  races_.attribute_stores_to(copy.place);
}

void Monitor::on_wgmma(Warp& warp, const Instruction& instruction) {
  check_warpgroup({warp, instruction, 0});
  tiles_.on_multiply({warp, instruction, 0});
}

void Monitor::after_wgmma(Warp& warp, const Instruction& instruction, bool adds, Taint factors) {
  mark_pending_sums(warp, instruction);
  if (adds && !factors) return;
  for (const Slot out : instruction.out) {
    RegisterTaints::write(*warp.frame, out, kAllLanes,
                          {kAllLanes, factors ? factors.origin : kDefined});
  }
}

void Monitor::on_wgmma_wait(Warp& warp, std::uint32_t pending) {
  AsyncWarpShadow& groups = warp.shadow.async;
  if (groups.committed > groups.completed + pending) groups.completed = groups.committed - pending;
  tiles_.on_wait(warp.block->shadow.async.multiplies[warp.index / kWarpsPerGroup], warp, kAllLanes,
                 groups.completed);
}

void Monitor::on_launch_end() {
  origins_.withdraw_reports(
      [&](const void* object) { return races_.found_race_on(object) || tiles_.names(object); });
}

}  // namespace warpsim
