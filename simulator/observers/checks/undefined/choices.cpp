#include "observers/checks/undefined/choices.h"

#include <algorithm>

#include "machine/access.h"

namespace warpsim {
namespace {

// The maths library comes with no lines, even where the rest of its module has them.
bool is_of_maths_library(const Function& function) {
  const auto has_no_line = [](const Instruction& each) {
    return each.place == SourceMap::kNowhere;
  };
  return is_maths_internal(function.mangled_name) ||
         (!function.module->locations.empty() &&
          std::all_of(function.code.begin(), function.code.end(), has_no_line));
}

bool calls_maths_internal(const LaunchContext& context, const Frame& frame,
                          const Instruction& call) {
  if (!frame.function->slots[call.in[0]].literal) return false;
  const Callee* callee =
      context.linker.callee_at(frame.registers().at<std::uint64_t>(call.in[0])[0]);
  return callee != nullptr && is_maths_internal(callee->text->name);
}

// Inlined, the library's code has the line of its call. It keeps long numbers in local memory.
bool only_computes(const LaunchContext& context, const Frame& frame, const Instruction& branch,
                   const Instruction& instruction) {
  if (instruction.role < Role::kLoad || instruction.role == Role::kBranch) return true;
  if (context.place(instruction.place).line_id != context.place(branch.place).line_id) return false;
  const Function& function = *frame.function;
  const ptx::Space space = instruction.memory.space;
  switch (instruction.role) {
    case Role::kLatch:
      return function.loops[instruction.target].first > branch.pc;
    case Role::kLoad:
      return function.has_maths_internals && instruction.memory.ordering == Ordering::kWeak;
    case Role::kStore:
      return function.has_maths_internals &&
             (space == ptx::Space::kLocal || space == ptx::Space::kParam);
    case Role::kCall:
      return calls_maths_internal(context, frame, instruction);
    default:
      return false;
  }
}

}  // namespace

std::optional<std::uint32_t> end_of_choice(const LaunchContext& context, const Frame& frame,
                                           const Instruction& branch) {
  const Function& function = *frame.function;
  if (frame.caller != nullptr && is_of_maths_library(function)) return function.code.size();
  std::uint32_t end = branch.pc + 1;
  for (std::uint32_t pc = branch.pc; pc < end; ++pc) {
    if (!only_computes(context, frame, branch, function.code[pc])) return std::nullopt;
    if (function.code[pc].role == Role::kBranch) end = std::max(end, function.code[pc].target);
  }
  return end;
}

bool reads_maths_table(const LaunchContext& context, const Frame& frame,
                       const Instruction& instruction, unsigned lane) {
  if (instruction.role != Role::kLoad || !frame.function->has_maths_internals) return false;
  const Allocation* table = context.memory.find(addresses_of(frame.registers(), instruction)[lane]);
  return table != nullptr && is_maths_internal(table->name);
}

}  // namespace warpsim
