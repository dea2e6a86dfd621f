#include "decode/dataflow.h"

#include <algorithm>
#include <map>
#include <set>
#include <tuple>
#include <utility>

#include "decode/arithmetic/arithmetic.h"
#include "decode/linker.h"
#include "decode/source_text.h"

namespace warpsim {
namespace {

using ptx::Space;

bool is_private(Space space) { return space == Space::kLocal || space == Space::kParam; }

bool computes(const Instruction& instruction) {
  return !reads_memory(instruction) && !instruction.out.empty();
}

// The function that a direct call names, or null.
Callee* direct_callee(const Function& function, const Instruction& call, Linker& linker) {
  for (const Literal& literal : function.literals) {
    if (literal.slot == call.in[0]) return linker.callee_at(literal.bits);
  }
  return nullptr;
}

// Works backwards from branches, ignoring the order of instructions.
std::vector<Uses> find_slot_uses(const Function& function) {
  std::vector<Uses> uses(function.slots.size());
  bool changed = true;
  const auto use = [&](Slot slot, bool branch) {
    changed = changed || (branch && !uses[slot].branch);
    uses[slot].any = true;
    uses[slot].branch = uses[slot].branch || branch;
  };
  while (std::exchange(changed, false)) {
    for (auto each = function.code.rbegin(); each != function.code.rend(); ++each) {
      if (each->guard != Instruction::kUnguarded) use(each->guard, true);
      // What goes into local memory or to another function may come back for any purpose.
      bool branch = each->role == Role::kIndexedBranch || each->role == Role::kBarrier ||
                    (each->role == Role::kStore && is_private(each->memory.space));
      for (const Slot out : each->out) branch = branch || (computes(*each) && uses[out].branch);
      for (const Slot in : each->in) use(in, branch);
      const bool accesses = reads_memory(*each) || writes_memory(*each);
      const bool addresses = computes(*each) && uses[each->out[0]].address;
      for (std::size_t i = 0; i < each->in.size(); ++i) {
        if (addresses || (accesses && i == 0))
          changed = !std::exchange(uses[each->in[i]].address, true) || changed;
      }
    }
  }
  return uses;
}

// Whether `test` holds for every function that a call can reach, as far as that can be told.
template <class Test>
bool all_reachable(const Callee* callee, Linker& linker, Test test) {
  std::set<const Callee*> seen{callee};
  for (std::vector<const Callee*> pending{callee}; !pending.empty();) {
    const Callee* next = pending.back();
    pending.pop_back();
    if (next == nullptr || !test(*next->text)) return false;
    for (const ptx::Instruction& text : next->text->body) {
      if (text.opcode != "call") continue;
      const auto name =
          std::find_if(text.operands.begin(), text.operands.end(),
                       [](const auto& each) { return each.kind != ptx::Operand::Kind::kList; });
      const auto symbol =
          name != text.operands.end() ? linker.find(*next->module, name->name) : std::nullopt;
      const Callee* called = symbol ? linker.callee_at(symbol->address) : nullptr;
      if (seen.insert(called).second) pending.push_back(called);
    }
  }
  return true;
}

bool lacks(const ptx::Function& function, const char* opcode) {
  return std::none_of(function.body.begin(), function.body.end(),
                      [&](const ptx::Instruction& text) { return text.opcode == opcode; });
}

// With -G, atomicAdd and the rest are calls.
bool may_be_atomic(const Callee* callee, Linker& linker) {
  return !all_reachable(callee, linker,
                        [](const auto& function) { return lacks(function, "atom"); });
}

// By a trap, an assertion or the limit on output.
bool may_end_thread(const Callee* callee, Linker& linker) {
  return !all_reachable(callee, linker, [](const ptx::Function& function) {
    return function.is_defined && lacks(function, "trap") && lacks(function, "exit");
  });
}

// A register's value, as that of another, or of none, plus a constant.
using Sum = std::pair<Slot, std::uint64_t>;
constexpr Slot kNoRegister = ~Slot{0};

std::vector<Sum> find_originals(const Function& function) {
  std::vector<Sum> original(function.slots.size());
  for (Slot slot = 0; slot < original.size(); ++slot) original[slot] = {slot, 0};
  for (const Literal& literal : function.literals) {
    original[literal.slot] = {kNoRegister, literal.bits};
  }
  // With -G, an expression that is written twice is computed twice.
  std::map<std::tuple<std::uintptr_t, std::uint32_t, std::vector<Sum>>, Slot> computed;
  for (const Instruction& each : function.code) {
    if (each.role != Role::kCompute || each.out.size() != 1 || each.in.empty()) continue;
    std::vector<Sum> inputs;
    for (const Slot in : each.in) inputs.push_back(original[in]);
    Sum& result = original[each.out[0]];
    if (each.is_copy) {
      result = inputs[0];
    } else if (adds_integers(each) && inputs[1].first == kNoRegister) {
      result = {inputs[0].first, inputs[0].second + inputs[1].second};
    } else {
      const auto run = reinterpret_cast<std::uintptr_t>(each.run);
      result = {computed.try_emplace({run, each.mode, inputs}, each.out[0]).first->second, 0};
    }
  }
  return original;
}

void find_uses(Function& function, Linker& linker) {
  const std::vector<Uses> uses = find_slot_uses(function);
  const std::vector<Sum> original = find_originals(function);
  std::set<Sum> later_atomics;
  bool passing_to_atomic = false;
  for (auto each = function.code.rbegin(); each != function.code.rend(); ++each) {
    if (each->role == Role::kCall) {
      const Callee* callee = direct_callee(function, *each, linker);
      passing_to_atomic = may_be_atomic(callee, linker);
      function.calls[each->target].returns = !may_end_thread(callee, linker);
    }
    if (passing_to_atomic && each->role == Role::kStore && each->memory.space == Space::kParam) {
      later_atomics.insert(original[each->in[1]]);
    }
    for (const Slot out : each->out) {
      each->uses.any = each->uses.any || uses[out].any;
      each->uses.branch = each->uses.branch || uses[out].branch;
      each->uses.address = each->uses.address || uses[out].address;
    }
    if (!reads_memory(*each)) continue;
    Sum address = original[each->in[0]];
    address.second += each->memory.offset;
    // The toolkit builds some atomics from atomicCAS, and with -G their address is hard to follow.
    const bool trusted = each->memory.space == Space::kGeneric &&
                         linker.places()[each->place].in_library && !later_atomics.empty();
    each->uses.atomic = trusted || (each->uses.branch && later_atomics.count(address) > 0);
    if (each->role == Role::kAtomic) later_atomics.insert(address);
  }
}

// One pass is enough: all branches jump forward, and going round a loop only assigns more.
void find_unassigned(Function& function) {
  using Assigned = std::vector<std::uint64_t>;
  const auto meet = [](Assigned& into, const Assigned& other) {
    if (into.empty()) into = other;
    for (std::size_t i = 0; i < other.size(); ++i) into[i] &= other[i];
  };
  std::map<std::uint32_t, Assigned> at_target;
  std::set<Slot> found;
  Assigned assigned(function.slots.size() / 64 + 1);
  const auto assign = [&](Slot slot) { assigned[slot / 64] |= std::uint64_t{1} << (slot % 64); };
  const auto read = [&](Slot slot) {
    if (((assigned[slot / 64] >> (slot % 64)) & 1U) == 0) found.insert(slot);
  };
  for (const Literal& literal : function.literals) assign(literal.slot);
  for (const Instruction& each : function.code) {
    if (const auto joined = at_target.extract(each.pc)) meet(assigned, joined.mapped());
    if (assigned.empty()) continue;
    for (const Slot in : each.in) read(in);
    if (each.guard != Instruction::kUnguarded) {
      read(each.guard);
    } else {
      for (const Slot out : each.out) assign(out);
    }
    bool continues = false;
    for (const std::uint32_t next : successors(function, each.pc)) {
      if (next > each.pc + 1) meet(at_target[next], assigned);
      continues = continues || next == each.pc + 1;
    }
    if (!continues) assigned.clear();
  }
  function.maybe_unassigned.assign(found.begin(), found.end());
}

// The optimiser turns an unassigned float plus anything into a NaN, and goes on adding to that.
// Unless the source names a NaN, it counts as the float that it came from.
void find_folded_unassigned(Function& function, const SourceMap& places) {
  if (function.module->debug) return;
  std::vector<unsigned> assignments(function.slots.size());
  std::map<Slot, Slot> literal_in;
  for (const Literal& literal : function.literals) literal_in[literal.slot] = literal.slot;
  for (const Instruction& each : function.code) {
    for (const Slot out : each.out) ++assignments[out];
    if (each.is_copy && function.slots[each.in[0]].literal) literal_in[each.out[0]] = each.in[0];
  }
  const auto is_constant = [&](Slot slot) {
    return literal_in.count(slot) && assignments[slot] < 2;
  };
  for (const Literal& literal : function.literals) {
    const bool wide = function.slots[literal.slot].wide;
    if (literal.bits != (wide ? 0x7FF8000000000000 : 0x7FC00000)) continue;
    const auto is_nan = [&](Slot slot) {
      return is_constant(slot) && literal_in[slot] == literal.slot;
    };
    const auto adds_to_nan = [&](const Instruction& each) {
      return each.flops != 0 && std::any_of(each.in.begin(), each.in.end(), is_nan) &&
             !std::all_of(each.in.begin(), each.in.end(), is_constant);
    };
    if (std::any_of(function.code.begin(), function.code.end(), adds_to_nan) &&
        !may_mean_nan(function, places)) {
      function.maybe_unassigned.push_back(literal.slot);
    }
  }
}

// Follows pointers from a kernel's parameters to its stores. The race check need not remember
// who read an allocation that nobody writes.
void find_written(Function& function, Linker& linker) {
  constexpr unsigned kUnknown = 63;
  std::vector<std::uint64_t> sources(function.slots.size());
  for (bool changed = true; std::exchange(changed, false);) {
    for (const Instruction& each : function.code) {
      std::uint64_t from = 0;
      for (const Slot in : each.in) from |= sources[in];
      for (std::size_t i = 0; i < each.out.size(); ++i) {
        const bool wide = function.slots[each.out[i]].wide;
        if (reads_memory(each)) {
          from = wide ? std::uint64_t{1} << kUnknown : 0;
        } else if (each.memory.space == Space::kParam && wide) {
          from = std::uint64_t{1} << std::min<std::uint64_t>(each.memory.offset / 8 + i, kUnknown);
        }
        changed = changed || (from & ~sources[each.out[i]]) != 0;
        sources[each.out[i]] |= from;
      }
    }
  }
  for (const Instruction& each : function.code) {
    const Space space = each.memory.space;
    if (writes_memory(each) && (space == Space::kGlobal || space == Space::kGeneric)) {
      function.written_parameters |= sources[each.in[0]];
    }
    if (each.role == Role::kCall) {
      const Callee* callee = direct_callee(function, each, linker);
      if (callee == nullptr || callee->text->is_defined) function.writes_anywhere = true;
    }
  }
  if ((function.written_parameters >> kUnknown) != 0) function.writes_anywhere = true;
}

// Whether it can show in what order blocks run, in a program that has no race.
bool shows_order(const Function& function, const Instruction& instruction, Linker& linker) {
  if (instruction.role == Role::kCall) {
    const Callee* callee = direct_callee(function, instruction, linker);
    return callee == nullptr || !(callee->text->is_defined || callee->text->name == "__assertfail");
  }
  const MemoryOperand& memory = instruction.memory;
  const bool signals = (reads_memory(instruction) || writes_memory(instruction)) &&
                       memory.ordering != Ordering::kWeak &&
                       (memory.space == Space::kGlobal || memory.space == Space::kGeneric);
  return signals || instruction.role == Role::kClock;
}

}  // namespace

bool reads_memory(const Instruction& instruction) {
  const Role role = instruction.role;
  return role == Role::kLoad || role == Role::kAtomic || role == Role::kMatrixLoad;
}

bool writes_memory(const Instruction& instruction) {
  const Role role = instruction.role;
  return role == Role::kStore || role == Role::kAtomic || role == Role::kMatrixStore ||
         (role == Role::kAsyncCopy && !instruction.in.empty());
}

void analyse_dataflow(Function& function, Linker& linker) {
  find_uses(function, linker);
  find_unassigned(function);
  find_folded_unassigned(function, linker.places());
  find_written(function, linker);
  for (const Instruction& each : function.code) {
    if (shows_order(function, each, linker)) function.independent_blocks = false;
  }
}

}  // namespace warpsim
