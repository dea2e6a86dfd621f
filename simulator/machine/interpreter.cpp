// Of a warp's paths, the one in the deepest call and then at the lowest pc runs, until it catches
// up with another. decode/layout.h explains why that brings diverged lanes together again.
#include "machine/interpreter.h"

#include <algorithm>
#include <optional>

#include "machine/frames.h"
#include "machine/meetings.h"
#include "machine/stalls.h"
#include "machine/stops.h"

namespace warpsim {
namespace {

using State = Path::State;

constexpr std::uint32_t kNoStop = ~std::uint32_t{0};

// Removes the path that runs next, joined with any others at the same instruction.
std::optional<Path> take_next(Warp& warp) {
  std::optional<Path> next;
  for (const Path& path : warp.paths) {
    if (path.state != State::kReady) continue;
    if (next && path.frame == next->frame && path.pc == next->pc) {
      next->lanes |= path.lanes;
    } else if (!next || path.frame->depth > next->frame->depth ||
               (path.frame == next->frame && path.pc < next->pc)) {
      next = path;
    }
  }
  if (!next) return next;
  const auto taken = [&](const Path& path) { return (path.lanes & next->lanes) != 0; };
  warp.paths.erase(std::remove_if(warp.paths.begin(), warp.paths.end(), taken), warp.paths.end());
  return next;
}

class PathRunner {
 public:
  // The warp is spent when the grid has run `deadline` instructions.
  PathRunner(Warp& warp, const Path& path, std::uint64_t deadline)
      : warp_(warp), frame_(*path.frame), path_(path), deadline_(deadline) {
    warp.frame = path.frame;
    for (const Path& other : warp.paths) {
      if (other.state == State::kReady && other.frame == path.frame) {
        stop_ = std::min(stop_, other.pc);
      }
    }
  }

  template <bool kObserved>
  void run() {
    const Instruction* const code = frame_.function->code.data();
    const std::uint32_t first_site = frame_.activity->first_site;
    Grid& grid = *warp_.grid;
    WarpContext context{frame_.registers(), 0, warp_};
    while (path_.pc < stop_) {
      const Instruction& instruction = code[path_.pc];
      LaneMask lanes = path_.lanes;
      if (instruction.guard != Instruction::kUnguarded) {
        const LaneMask truth = context.registers.true_lanes(instruction.guard);
        lanes &= instruction.guard_negated ? ~truth : truth;
      }
      ++grid.instructions;
      if constexpr (kObserved) {
        const Step step{warp_, frame_, instruction, path_.lanes, lanes, first_site + path_.pc};
        for (Observer* observer : grid.observers) observer->on_instruction(step);
      }
      if (lanes == 0) {
        ++path_.pc;
      } else if (instruction.role < Role::kMatrix) {
        context.mask = lanes;
        instruction.run(context, instruction);
        ++path_.pc;
      } else if (!control(instruction, lanes)) {
        return;
      }
    }
    warp_.paths.push_back(path_);
  }

 private:
  // Sets `lanes` aside, to go on at `pc`.
  void park(LaneMask lanes, std::uint32_t pc) {
    warp_.paths.push_back({&frame_, pc, lanes});
    path_.lanes &= ~lanes;
    stop_ = std::min(stop_, pc);
  }

  // Returns false once the path has been handed on.
  bool control(const Instruction& instruction, LaneMask lanes) {
    if (instruction.role == Role::kBranch) {
      if (lanes != path_.lanes) park(lanes, instruction.target);
      path_.pc = lanes == path_.lanes ? instruction.target : path_.pc + 1;
      return true;
    }
    if ((instruction.role == Role::kLatch || instruction.role == Role::kCall) &&
        warp_.grid->instructions > deadline_) {
      path_.state = State::kSpent;
      warp_.paths.push_back(path_);
      return false;
    }
    if (instruction.role == Role::kLatch) return repeat(instruction);

    if (lanes != path_.lanes) park(path_.lanes & ~lanes, path_.pc + 1);
    switch (instruction.role) {
      case Role::kIndexedBranch:
        jump_by_index(instruction);
        break;
      case Role::kBarrier:
        arrive_at_barrier(warp_, path_);
        break;
      case Role::kCall:
        call(warp_, path_);
        break;
      case Role::kReturn:
        return_from(warp_, path_);
        break;
      case Role::kExit:
        if (instruction.run != nullptr) {
          instruction.run({frame_.registers(), lanes, warp_}, instruction);
        }
        exit_threads(warp_, path_);
        break;
      default:
        if (run_if_all_present(warp_, path_)) {
          ++path_.pc;
          return true;
        }
        wait_for_members(warp_, path_);
    }
    return false;
  }

  bool repeat(const Instruction& latch) {
    check_budget({warp_, latch, first_lane(path_.lanes)});
    path_.state = judge_trip(warp_, path_);
    path_.pc = frame_.function->loops[latch.target].first;
    if (path_.state == State::kReady) return true;
    path_.detail = warp_.grid->memory_version;
    warp_.paths.push_back(path_);
    return false;
  }

  void jump_by_index(const Instruction& instruction) {
    const std::vector<std::uint32_t>& table = frame_.function->jump_tables[instruction.target];
    const Lanes<std::uint32_t>& indices = frame_.registers().at<std::uint32_t>(instruction.in[0]);
    for (const unsigned lane : EachLane(path_.lanes)) {
      park(lane_bit(lane), table[std::min<std::size_t>(indices[lane], table.size() - 1)]);
    }
  }

  Warp& warp_;
  Frame& frame_;
  Path path_;
  std::uint64_t deadline_;
  std::uint32_t stop_ = kNoStop;  // where another path waits
};

}  // namespace

bool run_warp(Warp& warp) {
  const Grid& grid = *warp.grid;
  const std::uint64_t start = warp.turn_start = grid.instructions;
  const std::uint64_t budget = grid.request.sample.warp_instructions;
  const std::uint64_t deadline =
      budget == 0 ? ~std::uint64_t{0} : start + budget - std::min(budget, warp.instructions);
  while (const std::optional<Path> path = take_next(warp)) {
    PathRunner runner(warp, *path, deadline);
    grid.observers.empty() ? runner.run<false>() : runner.run<true>();
  }
  warp.instructions += grid.instructions - start;
  return grid.instructions != start;
}

}  // namespace warpsim
