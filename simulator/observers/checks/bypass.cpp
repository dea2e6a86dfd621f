#include "observers/checks/bypass.h"

#include <algorithm>

namespace warpsim {
namespace {

// Whether control passes from `from` to `to`, and never back.
bool leads_to(const Function& function, std::uint32_t from, std::uint32_t to) {
  const auto holds_both = [&](const Loop& loop) { return loop.first <= from && to <= loop.latch; };
  if (to <= from || std::any_of(function.loops.begin(), function.loops.end(), holds_both)) {
    return false;
  }
  std::vector<bool> reached(function.code.size());
  std::vector<std::uint32_t> pending{from};
  while (!pending.empty() && !reached[to]) {
    const std::uint32_t pc = pending.back();
    pending.pop_back();
    for (const std::uint32_t next : successors(function, pc)) {
      if (!reached[next]) pending.push_back(next);
      reached[next] = true;
    }
  }
  return reached[to];
}

// The instruction of `function` that the path is at, or is inside a call of.
const Instruction* position_in(const Function* function, const Path& path) {
  const Instruction* instruction = &path.instruction();
  for (const Frame* frame = path.frame; frame != nullptr; frame = frame->caller) {
    if (frame->function == function) return instruction;
    instruction = frame->call;
  }
  return nullptr;
}

}  // namespace

std::optional<Bypass> find_bypass(Watch& watch, const Warp& warp, LaneMask exited,
                                  const Path& path) {
  const WarpShadow& shadow = watch[warp];
  for (std::size_t i = 0; i < std::min(shadow.step_count, shadow.steps.size()); ++i) {
    const RecentStep& step = shadow.steps[i];
    const Instruction* meeting = position_in(step.function, path);
    if ((step.lanes & exited) == 0 || meeting == nullptr) continue;
    // The optimiser may merge the store before an early return with the kernel's last one, but
    // the merged store has no line of its own.
    const Place& before = watch.place(meeting->place);
    const Place& after = watch.place(step.instruction->place);
    if (after.exact && after.line.line > before.line.line && after.line.file == before.line.file &&
        leads_to(*step.function, meeting->pc, step.instruction->pc)) {
      return Bypass{step.lanes & exited, step.instruction->place};
    }
  }
  return std::nullopt;
}

}  // namespace warpsim
