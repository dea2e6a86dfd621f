// The order is Bourdoncle's weak topological order: strongly connected components in topological
// order, each with its head first and the rest ordered in the same way.
#include "decode/layout.h"

#include <algorithm>
#include <utility>

namespace warpsim {
namespace {

using Nodes = std::vector<std::uint32_t>;
constexpr std::uint32_t kNone = ~std::uint32_t{0};

bool falls_through(const Instruction& instruction) {
  const Role role = instruction.role;
  const bool leaves = role == Role::kBranch || role == Role::kIndexedBranch ||
                      role == Role::kLatch || role == Role::kReturn || role == Role::kExit;
  return !leaves || instruction.guard != Instruction::kUnguarded;
}

class Layout {
 public:
  explicit Layout(Function& function)
      : function_(function),
        group_(function.code.size(), 0),
        order_(function.code.size()),
        low_(function.code.size()),
        position_(function.code.size(), kNone),
        loop_headed_(function.code.size(), kNone) {
    for (std::uint32_t pc = 0; pc < function.code.size(); ++pc) {
      next_.push_back(successors(function, pc));
    }
  }

  void run() {
    place({0}, 0);
    for (std::uint32_t pc = 0; pc < code_.size(); ++pc) {
      Instruction& instruction = code_[pc];
      instruction.pc = pc;
      if (instruction.role == Role::kBranch) instruction.target = route(pc, instruction.target);
      if (instruction.role != Role::kIndexedBranch) continue;
      for (std::uint32_t& target : function_.jump_tables[instruction.target]) {
        target = route(pc, target);
      }
    }
    function_.code = std::move(code_);
  }

 private:
  // A jump back to the head of a loop becomes a jump forward to its latch.
  [[nodiscard]] std::uint32_t route(std::uint32_t from, std::uint32_t node) const {
    return position_[node] > from ? position_[node] : function_.loops[loop_headed_[node]].latch;
  }

  // Tarjan's algorithm on the nodes of `group`, without recursion: code can be very long.
  // Returns the components last first, each with its head last.
  std::vector<Nodes> components(const Nodes& roots, std::uint32_t group) {
    const std::uint32_t open = ++groups_;
    std::vector<Nodes> found;
    Nodes stack;
    std::vector<std::pair<std::uint32_t, std::size_t>> walk;
    const auto enter = [&](std::uint32_t node) {
      group_[node] = open;
      order_[node] = low_[node] = stack.size();
      stack.push_back(node);
      walk.emplace_back(node, 0);
    };
    for (const std::uint32_t root : roots) {
      if (group_[root] == group) enter(root);
      while (!walk.empty()) {
        const std::uint32_t node = walk.back().first;
        if (walk.back().second < next_[node].size()) {
          const std::uint32_t next = next_[node][walk.back().second++];
          if (group_[next] == open) low_[node] = std::min(low_[node], order_[next]);
          if (group_[next] == group) enter(next);
          continue;
        }
        walk.pop_back();
        if (low_[node] < order_[node]) {
          low_[walk.back().first] = std::min(low_[walk.back().first], low_[node]);
          continue;
        }
        found.emplace_back(stack.rbegin(), stack.rend() - order_[node]);
        stack.resize(order_[node]);
        ++groups_;
        for (const std::uint32_t member : found.back()) group_[member] = groups_;
      }
    }
    return found;
  }

  void place(const Nodes& roots, std::uint32_t group) {
    const std::vector<Nodes> found = components(roots, group);
    for (auto component = found.rbegin(); component != found.rend(); ++component) {
      const std::uint32_t head = component->back();
      const Nodes& next = next_[head];
      if (component->size() > 1 || std::count(next.begin(), next.end(), head) > 0) {
        place_loop(head);
      } else {
        append(head);
      }
    }
  }

  void place_loop(std::uint32_t head) {
    const std::uint32_t index = function_.loops.size();
    function_.loops.emplace_back();
    loop_headed_[head] = index;
    append(head);
    place(next_[head], std::exchange(group_[head], kNone));

    continue_at(head);
    Loop& loop = function_.loops[index];
    loop.first = position_[head];
    loop.latch = code_.size();
    loop.inner_end = function_.loops.size();
    add_hidden(Role::kLatch, index);
  }

  void append(std::uint32_t node) {
    continue_at(node);
    position_[node] = code_.size();
    code_.push_back(function_.code[node]);
    expected_ = falls_through(code_.back()) ? node + 1 : kNone;
  }

  // What comes next is `node`. If the instruction before falls through to another, add a jump.
  void continue_at(std::uint32_t node) {
    if (expected_ != kNone && expected_ != node) add_hidden(Role::kBranch, expected_);
    expected_ = kNone;
  }

  void add_hidden(Role role, std::uint32_t target) {
    Instruction instruction;
    instruction.role = role;
    instruction.target = target;
    instruction.counted = false;
    instruction.place = code_.back().place;
    code_.push_back(instruction);
  }

  Function& function_;
  std::vector<Nodes> next_;
  Nodes group_, order_, low_, position_, loop_headed_;
  std::uint32_t groups_ = 0;
  std::uint32_t expected_ = kNone;
  std::vector<Instruction> code_;
};

}  // namespace

std::vector<std::uint32_t> successors(const Function& function, std::uint32_t pc) {
  const Instruction& instruction = function.code[pc];
  Nodes next;
  if (instruction.role == Role::kBranch) next = {instruction.target};
  if (instruction.role == Role::kIndexedBranch) next = function.jump_tables[instruction.target];
  if (instruction.role == Role::kLatch) next = {function.loops[instruction.target].first};
  if (falls_through(instruction)) next.push_back(pc + 1);
  return next;
}

void lay_out(Function& function) { Layout(function).run(); }

}  // namespace warpsim
