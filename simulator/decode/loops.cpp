#include "decode/loops.h"

#include <algorithm>
#include <set>
#include <utility>

#include "decode/dataflow.h"
#include "decode/induction.h"

namespace warpsim {
namespace {

bool is_strong_read(const Instruction& instruction) {
  return reads_memory(instruction) && instruction.memory.ordering != Ordering::kWeak;
}

// Whether it can see anything but its own lane's registers.
bool looks_outside(const Instruction& instruction) {
  const Role role = instruction.role;
  return reads_memory(instruction) || role == Role::kClock || role == Role::kCall ||
         (role >= Role::kMatrix && role <= Role::kBarrier);
}

// The backward slice of a loop: the instructions that its seeds depend on, through registers or
// by deciding whether they run.
class Slice {
 public:
  Slice(const Function& function, const Loop& loop)
      : function_(function),
        loop_(loop),
        members_(loop.latch - loop.first),
        needed_(function.slots.size()) {
    for (std::uint32_t pc = loop.first; pc < loop.latch; ++pc) {
      const std::vector<std::uint32_t> next = successors(function, pc);
      reach_.push_back(next.empty() ? pc : *std::max_element(next.begin(), next.end()));
    }
  }

  [[nodiscard]] bool exits(const Instruction& instruction) const {
    if (instruction.role == Role::kCall) return !function_.calls[instruction.target].returns;
    return reach_[instruction.pc - loop_.first] > loop_.latch || instruction.role > Role::kCall;
  }

  template <class Predicate>
  void grow(Predicate is_seed) {
    for (bool changed = true; std::exchange(changed, false);) {
      std::uint32_t next_member = ~0U;
      for (std::uint32_t pc = loop_.latch; pc-- > loop_.first;) {
        const Instruction& each = function_.code[pc];
        if (!members_[pc - loop_.first] && (is_seed(each) || matters(each, next_member))) {
          add(each);
          changed = true;
        }
        if (members_[pc - loop_.first]) next_member = pc;
      }
    }
  }

  template <class Predicate>
  [[nodiscard]] bool any(Predicate test) const {
    for (std::uint32_t pc = loop_.first; pc < loop_.latch; ++pc) {
      if (has(pc) && test(function_.code[pc])) return true;
    }
    return false;
  }

  [[nodiscard]] bool has(std::uint32_t pc) const { return members_[pc - loop_.first]; }

  [[nodiscard]] std::vector<const Instruction*> instructions() const {
    std::vector<const Instruction*> found;
    for (std::uint32_t pc = loop_.first; pc < loop_.latch; ++pc) {
      if (has(pc)) found.push_back(&function_.code[pc]);
    }
    return found;
  }

  [[nodiscard]] std::vector<Slot> state() const {
    std::set<Slot> slots;
    for (std::uint32_t pc = loop_.first; pc < loop_.latch; ++pc) {
      for (const Slot out : function_.code[pc].out) {
        if (!needed_[out]) continue;
        slots.insert(out);
        if (function_.slots[out].wide) slots.insert(out + 1);
      }
    }
    return {slots.begin(), slots.end()};
  }

 private:
  [[nodiscard]] bool matters(const Instruction& instruction, std::uint32_t next_member) const {
    if (instruction.role == Role::kLatch) {
      // An inner loop's latch repeats the members in it. Its exits then jump over a member.
      const auto first =
          members_.begin() + (function_.loops[instruction.target].first - loop_.first);
      const auto last = members_.begin() + (instruction.pc - loop_.first);
      return std::find(first, last, true) != last;
    }
    return next_member < reach_[instruction.pc - loop_.first] ||
           std::any_of(instruction.out.begin(), instruction.out.end(),
                       [&](Slot out) { return needed_[out]; });
  }

  void add(const Instruction& instruction) {
    members_[instruction.pc - loop_.first] = true;
    for (const Slot in : instruction.in) needed_[in] = true;
    if (instruction.guard != Instruction::kUnguarded) needed_[instruction.guard] = true;
  }

  const Function& function_;
  const Loop& loop_;
  std::vector<bool> members_, needed_;
  std::vector<std::uint32_t> reach_;  // the furthest that each instruction can jump
};

}  // namespace

void analyse_loops(Function& function, const SourceMap& places) {
  // By line, because the compiler often copies a loop's first test out in front of it.
  std::set<std::uint32_t> polling_lines;
  for (Loop& loop : function.loops) {
    Slice slice(function, loop);
    slice.grow([&](const Instruction& each) { return slice.exits(each); });
    loop.closed = !slice.any(looks_outside);
    find_counter_tests(function, loop, slice.instructions());
    for (std::uint32_t pc = loop.first; pc < loop.latch; ++pc) {
      if (slice.has(pc) && is_strong_read(function.code[pc])) {
        polling_lines.insert(places[function.code[pc].place].line_id);
      }
    }
    // What the loop does to the world outside may come back to end it.
    if (!loop.closed) {
      slice.grow([](const Instruction& each) {
        return writes_memory(each) || each.role == Role::kCall ||
               (each.role >= Role::kMatrix && each.role <= Role::kBarrier);
      });
    }
    loop.polls = slice.any([](const Instruction& each) {
      return (is_strong_read(each) && each.uses.any) || each.role == Role::kCall;
    });
    loop.state = slice.state();
  }
  for (Instruction& each : function.code) {
    each.uses.poll =
        is_strong_read(each) && each.uses.branch &&
        (each.role == Role::kAtomic || polling_lines.count(places[each.place].line_id));
  }
}

}  // namespace warpsim
