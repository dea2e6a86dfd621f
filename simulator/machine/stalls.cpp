#include "machine/stalls.h"

#include <algorithm>
#include <utility>

#include "machine/forecast.h"
#include "machine/stops.h"

namespace warpsim {
namespace {

using State = Path::State;

constexpr std::uint64_t kTripsBetweenLooks = 64;
// A polling loop that counts its tries never repeats itself, but must still let others run.
constexpr std::uint64_t kQuietLooksBeforeYield = 64;
constexpr std::uint64_t kTripsBeforeYield = 4096;

bool repeats(const LoopWatch& watch, const Loop& loop, const Path& path) {
  if (watch.lanes != path.lanes) return false;
  for (std::size_t i = 0; i < loop.state.size(); ++i) {
    if (watch.sample[i].lanes != path.frame->slots[loop.state[i]].lanes) return false;
  }
  return true;
}

void take_sample(LoopWatch& watch, const Loop& loop, const Warp& warp, const Path& path) {
  watch.lanes = path.lanes;
  watch.waits = warp.waits;
  watch.sample.clear();
  for (const Slot slot : loop.state) watch.sample.push_back(path.frame->slots[slot]);
}

// Where the loop looks at memory, or else where it goes round.
const Instruction& instruction_to_blame(const Function& function, const Loop& loop) {
  for (std::uint32_t pc = loop.first; pc < loop.latch && !loop.closed; ++pc) {
    if (function.code[pc].uses.poll) return function.code[pc];
  }
  return function.code[loop.latch];
}

[[noreturn]] void stop_hung(const event::Hang& hang) {
  hang.issuer.warp.grid->announce(hang);
  stop(hang.issuer, LaunchResult::Outcome::kHang,
       {"hang", "the kernel never ends", "stays here for ever", kAskTheChecks});
}

bool sleeps_at_mbarrier(const Block* block) {
  return std::any_of(block->warps.begin(), block->warps.end(), [](const Warp& warp) {
    return std::any_of(warp.paths.begin(), warp.paths.end(), [&](const Path& path) {
      return path.state == State::kAsleep && (path.lanes & warp.at_mbarrier) != 0;
    });
  });
}

[[noreturn]] void stop_in_loop(const Warp& warp, const Path& path, const Loop& loop,
                               const std::vector<Block*>& stuck, bool more) {
  const Issuer issuer{warp, instruction_to_blame(*path.frame->function, loop),
                      first_lane(path.lanes)};
  if (loop.polls && !loop.closed && warp.grid->request.has_company &&
      std::none_of(stuck.begin(), stuck.end(), sleeps_at_mbarrier)) {
    stop_unsupported(issuer,
                     "a kernel that waits for another kernel, or takes turns with the host");
  }
  stop_hung({issuer, path, &loop, stuck, more});
}

// The loop will repeat until memory changes. Sleeping is safe unless others need its barriers.
State judge_stall(Warp& warp, const LoopWatch& watch) {
  if (watch.waits == warp.waits) return State::kAsleep;
  const std::uint64_t version = warp.grid->memory_version;
  warp.stalled_at = version;
  const std::vector<Warp>& warps = warp.block->warps;
  const bool all = std::all_of(warps.begin(), warps.end(), [&](const Warp& each) {
    return each.live == 0 || each.stalled_at == version;
  });
  return all ? State::kAsleep : State::kYielded;
}

// Brent's method: a sample is taken at looks 1, 2, 4, 8 and so on, so any cycle is found.
State look(Warp& warp, const Path& path, const Loop& loop, LoopWatch& watch) {
  const std::uint64_t version = warp.grid->memory_version;
  if (watch.quiet_looks == 0 || (!loop.closed && watch.version != version)) {
    watch.version = version;
    watch.quiet_looks = 1;
    watch.lanes = 0;
    return loop.polls && watch.trips % kTripsBeforeYield == 0 ? State::kYielded : State::kReady;
  }
  if (repeats(watch, loop, path)) {
    if (loop.closed) stop_in_loop(warp, path, loop, {}, false);
    return judge_stall(warp, watch);
  }
  const std::uint64_t looks = watch.quiet_looks++;
  if ((looks & (looks - 1)) == 0) take_sample(watch, loop, warp, path);
  return loop.polls && looks % kQuietLooksBeforeYield == 0 ? State::kYielded : State::kReady;
}

}  // namespace

State judge_trip(Warp& warp, const Path& path) {
  const std::uint32_t index = path.instruction().target;
  const Loop& loop = path.frame->function->loops[index];
  std::vector<LoopWatch>& watches = path.frame->loops;
  for (std::uint32_t inner = index + 1; inner < loop.inner_end; ++inner) watches[inner].restart();
  LoopWatch& watch = watches[index];
  ++watch.trips;
  check_trips(warp, path, loop, watch);
  if (watch.trips % kTripsBetweenLooks != 0 && !loop.polls) return State::kReady;
  const State state = look(warp, path, loop, watch);
  const bool napped = std::exchange(warp.napped, false);
  return state == State::kReady && napped && loop.polls ? State::kYielded : state;
}

void stop_stuck(const std::vector<Block*>& blocks, bool more) {
  for (const State cause :
       {State::kAsleep, State::kAtMeeting, State::kAtBarrier, State::kAtClusterBarrier}) {
    for (Block* block : blocks) {
      for (Warp& warp : block->warps) {
        for (const Path& path : warp.paths) {
          if (path.state != cause) continue;
          warp.frame = path.frame;
          if (cause != State::kAsleep) {
            stop_hung(
                {{warp, path.instruction(), first_lane(path.lanes)}, path, nullptr, blocks, more});
          }
          const std::vector<Loop>& loops = path.frame->function->loops;
          const auto starts_here = [&](const Loop& loop) { return loop.first == path.pc; };
          stop_in_loop(warp, path, *std::find_if(loops.begin(), loops.end(), starts_here), blocks,
                       more);
        }
      }
    }
  }
  throw Stop{LaunchResult::Outcome::kHang, {}};
}

}  // namespace warpsim
