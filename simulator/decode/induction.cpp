#include "decode/induction.h"

#include <algorithm>
#include <map>
#include <optional>

#include "decode/arithmetic/arithmetic.h"

namespace warpsim {
namespace {

// How the registers of a loop change from one trip to the next.
class Induction {
 public:
  Induction(const Function& function, Loop& loop) : function_(function), loop_(loop) {
    std::uint32_t skippable_until = 0;
    for (std::uint32_t pc = loop.first; pc < loop.latch; ++pc) {
      const Instruction& each = function.code[pc];
      const bool always = pc >= skippable_until && each.guard == Instruction::kUnguarded;
      for (const Slot out : each.out) {
        const auto [entry, is_only] = definitions_.try_emplace(out, &each);
        if (!is_only || !always || each.role >= Role::kLoad || is_in_inner_loop(pc)) {
          entry->second = nullptr;
        }
      }
      for (const std::uint32_t next : successors(function, pc)) {
        if (next <= loop.latch) skippable_until = std::max(skippable_until, next);
      }
    }
  }

  // Whether the value that `user` reads stays the same until a test changes its result. It adds
  // those tests to the loop's.
  bool follows_tests(Slot slot, const Instruction& user) {
    if (is_invariant(slot, user)) return true;
    const Instruction* definition = definitions_.at(slot);
    if (definition == nullptr || definition->pc >= user.pc) return false;
    const auto [known, fresh] = follows_tests_.try_emplace(slot, false);
    if (!fresh) return known->second;
    const std::vector<Slot>& in = definition->in;
    const std::optional<CounterTest> test = as_integer_comparison(*definition);
    if (test && is_linear(in[0], *definition) && is_linear(in[1], *definition)) {
      loop_.tests.push_back(*test);
      return known->second = true;
    }
    return known->second = std::all_of(in.begin(), in.end(),
                                       [&](Slot each) { return follows_tests(each, *definition); });
  }

 private:
  [[nodiscard]] bool is_in_inner_loop(std::uint32_t pc) const {
    return std::any_of(function_.loops.begin(), function_.loops.end(), [&](const Loop& other) {
      return other.latch < loop_.latch && other.first <= pc && pc < other.latch;
    });
  }

  bool is_invariant(Slot slot, const Instruction& user) {
    const auto found = definitions_.find(slot);
    if (found == definitions_.end()) return true;
    const Instruction* definition = found->second;
    if (definition == nullptr || definition->pc >= user.pc) return false;
    const auto [known, fresh] = invariant_.try_emplace(slot, false);
    if (!fresh) return known->second;
    return known->second = std::all_of(definition->in.begin(), definition->in.end(),
                                       [&](Slot in) { return is_invariant(in, *definition); });
  }

  // The input that the instruction copies, or changes by an invariant.
  std::optional<Slot> stepped_input(const Instruction& instruction) {
    const std::vector<Slot>& in = instruction.in;
    if (instruction.is_copy) {
      const bool resizes = function_.slots[in[0]].wide != function_.slots[instruction.out[0]].wide;
      return resizes ? std::nullopt : std::optional(in[0]);
    }
    const bool adds = adds_integers(instruction);
    if ((adds || subtracts_integers(instruction)) && is_invariant(in[1], instruction)) return in[0];
    if (adds && is_invariant(in[0], instruction)) return in[1];
    return std::nullopt;
  }

  // Whether it changes by the same amount in each trip: steps lead back from it into a cycle, which
  // takes one trip.
  bool is_linear(Slot slot, const Instruction& user) {
    if (is_invariant(slot, user)) return true;
    std::map<Slot, unsigned> trips_back;
    unsigned trips = 0;
    for (const Instruction* reader = &user;;) {
      const auto found = definitions_.find(slot);
      if (found == definitions_.end() || found->second == nullptr) return false;
      if (found->second->pc >= reader->pc) ++trips;
      const auto [seen, fresh] = trips_back.try_emplace(slot, trips);
      if (!fresh) return trips == seen->second + 1;
      reader = found->second;
      const std::optional<Slot> input = stepped_input(*reader);
      if (!input) return false;
      slot = *input;
    }
  }

  const Function& function_;
  Loop& loop_;
  // Of the registers that it writes. Null unless one computation does so, once in every trip.
  std::map<Slot, const Instruction*> definitions_;
  std::map<Slot, bool> invariant_, follows_tests_;
};

}  // namespace

void find_counter_tests(const Function& function, Loop& loop,
                        const std::vector<const Instruction*>& deciding) {
  Induction induction(function, loop);
  loop.counted = loop.closed;
  for (const Instruction* each : deciding) {
    if (each->role < Role::kBranch) continue;
    const bool decided = each->guard == Instruction::kUnguarded
                             ? each->role != Role::kIndexedBranch
                             : induction.follows_tests(each->guard, *each);
    loop.counted = loop.counted && decided;
  }
}

}  // namespace warpsim
