#include "observers/checks/async/accumulators.h"

#include <algorithm>

#include "decode/windows.h"
#include "machine/access.h"

namespace warpsim {
namespace {

bool stores_a_variable(const Warp& warp, const Instruction& instruction, LaneMask lanes) {
  if (instruction.role != Role::kStore) return false;
  ptx::Space space = instruction.memory.space;
  if (space == ptx::Space::kGeneric) {
    space = space_of(addresses_of(warp.frame->registers(), instruction)[first_lane(lanes)]);
  }
  return space == ptx::Space::kLocal || space == ptx::Space::kParam;
}

void report_early_use(Watch& watch, const Warp& warp, const Instruction& instruction, unsigned lane,
                      PendingSum sum) {
  Fault* fault = watch.report("missing-sync", warp, instruction);
  if (fault == nullptr) return;
  fault->message = "use of an accumulator before its wgmma was waited for";
  fault->note = watch.thread_name(warp, lane) + " reads it";
  fault->related = {{watch.place(sum.place).line, "this wgmma may be under way"}};
  fault->remedy =
      "Call wgmma.commit_group, and then wgmma.wait_group with a count that covers that group: 0 "
      "for the newest.";
}

bool needs_following(const AsyncWarpShadow& groups) {
  return groups.started > groups.completed || groups.stretch != 0;
}

}  // namespace

std::vector<PendingSum>& AccumulatorGuard::sums_of(const Frame& frame) {
  std::vector<PendingSum>& sums = watch_[frame].sums;
  sums.resize(frame.function->slots.size());
  return sums;
}

// PTX ISA, "wgmma.fence": one comes before the first wgmma, and between any other access to a
// register and a wgmma that uses it. The compiler may move a computation down past a fence, so it
// is only asked for where a wait has ended the batch.
void AccumulatorGuard::check_fence(const Warp& warp, const Instruction& wgmma) {
  const AsyncWarpShadow& groups = watch_[warp].async;
  const std::vector<PendingSum>& sums = sums_of(*warp.frame);
  const std::vector<SlotInfo>& slots = warp.frame->function->slots;
  const auto written = std::find_if(wgmma.in.begin(), wgmma.in.end(), [&](Slot slot) {
    const bool is_matrix = !slots[slot].wide && !slots[slot].predicate && slot != wgmma.in[1];
    return is_matrix && groups.stretch != 0 && sums[slot].stretch == groups.stretch;
  });
  if (groups.has_fenced && written == wgmma.in.end()) return;
  Fault* fault = watch_.report("missing-sync", warp, wgmma);
  if (fault == nullptr) return;
  fault->message = "a wgmma with no wgmma.fence before it";
  fault->note = watch_.thread_name(warp, 0) + " issues it";
  if (written != wgmma.in.end()) {
    fault->related = {{watch_.place(sums[*written].place).line, "writes one of its registers"}};
  }
  fault->remedy =
      "Call wgmma.fence before the first wgmma, and again after anything else has used its "
      "accumulators or the registers of A.";
}

void AccumulatorGuard::after_meeting(const Warp& warp, const Instruction& instruction) {
  AsyncWarpShadow& groups = watch_[warp].async;
  if (instruction.op == Op::kWgmmaCommit) ++groups.committed;
  if (instruction.op == Op::kWgmmaWait) groups.stretch = ++groups.waits;
  if (instruction.op == Op::kWgmmaFence) {
    groups.has_fenced = true;
    groups.stretch = 0;
  }
  if (instruction.op != Op::kWgmma) return;
  check_fence(warp, instruction);
  groups.has_fenced = true;  // once is enough to say so
  groups.started = groups.committed + 1;
  groups.multiplies_registers |= !warp.frame->function->slots[instruction.in[2]].wide;
  std::vector<PendingSum>& sums = sums_of(*warp.frame);
  const std::uint32_t place = watch_.place_of(*warp.frame, instruction);
  for (const Slot out : instruction.out) sums[out] = {groups.started, place};
}

// The compiler's moves between registers are no use: the assembler removes them. And one wgmma may
// go on adding to another's accumulators.
void AccumulatorGuard::follow(const Step& step) {
  const Warp& warp = step.warp;
  const Instruction& instruction = step.instruction;
  const AsyncWarpShadow& groups = watch_[warp].async;
  if (!needs_following(groups) || step.lanes == 0 || instruction.memory.async_proxy) return;
  std::vector<PendingSum>& sums = sums_of(step.frame);
  if (instruction.is_copy && !step.frame.function->slots[instruction.in[0]].literal) {
    sums[instruction.out[0]] = sums[instruction.in[0]];
    return;
  }
  for (const Slot in : instruction.in) {
    if (sums[in].groups <= groups.completed) continue;
    if (!stores_a_variable(warp, instruction, step.lanes)) {
      report_early_use(watch_, warp, instruction, first_lane(step.lanes), sums[in]);
    }
    break;
  }
  const std::uint32_t place = watch_.place_of(step.frame, instruction);
  for (const Slot out : instruction.out) sums[out] = {0, place, groups.stretch};
}

void AccumulatorGuard::follow(const Request& request) {
  const Instruction& instruction = request.instruction;
  AsyncWarpShadow& groups = watch_[request.warp].async;
  const bool loads = instruction.role == Role::kLoad;
  if (!needs_following(groups) || !(loads || instruction.role == Role::kStore)) return;
  std::vector<PendingSum>& sums = sums_of(*request.warp.frame);
  const std::size_t count = loads ? instruction.out.size() : instruction.in.size() - 1;
  const std::byte* data = request.data_of(first_lane(request.shape->lanes));
  for (std::size_t i = 0; i < count; ++i, data += request.shape->bytes / count) {
    if (loads) {
      sums[instruction.out[i]] = groups.local_sums[data];
    } else {
      groups.local_sums[data] = sums[instruction.in[1 + i]];
    }
  }
}

}  // namespace warpsim
