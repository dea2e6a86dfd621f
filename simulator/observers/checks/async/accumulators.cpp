#include "observers/checks/async/accumulators.h"

#include "decode/windows.h"
#include "machine/access.h"

namespace warpsim {
namespace {

// With -G every variable lives in local memory.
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

}  // namespace

void mark_pending_sums(Watch& watch, const Warp& warp, const Instruction& wgmma) {
  AsyncWarpShadow& groups = watch[warp].async;
  groups.started = groups.committed + 1;
  std::vector<PendingSum>& sums = watch[*warp.frame].sums;
  sums.resize(warp.frame->function->slots.size());
  const std::uint32_t place = watch.place_of(*warp.frame, wgmma);
  for (const Slot out : wgmma.out) sums[out] = {groups.started, place};
}

// The compiler's moves between registers are no use: the assembler removes them. And one wgmma may
// go on adding to another's accumulators.
void check_pending_sums(Watch& watch, const Warp& warp, const Instruction& instruction,
                        LaneMask lanes) {
  std::vector<PendingSum>& sums = watch[*warp.frame].sums;
  if (sums.empty() || lanes == 0 || instruction.memory.async_proxy) return;
  const AsyncWarpShadow& groups = watch[warp].async;
  if (groups.started <= groups.completed) return;
  if (instruction.is_copy) {
    sums[instruction.out[0]] = sums[instruction.in[0]];
    return;
  }
  for (const Slot in : instruction.in) {
    if (sums[in].groups <= groups.completed) continue;
    if (!stores_a_variable(warp, instruction, lanes)) {
      report_early_use(watch, warp, instruction, first_lane(lanes), sums[in]);
    }
    break;
  }
  for (const Slot out : instruction.out) sums[out] = {};
}

}  // namespace warpsim
