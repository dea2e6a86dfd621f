#include "machine/meetings.h"

#include <algorithm>

#include "machine/cluster.h"
#include "machine/grid.h"

namespace warpsim {
namespace {

using State = Path::State;

bool names_members(const Instruction& instruction) { return instruction.role >= Role::kShuffle; }

// Puts the path's member masks and values where the other members can see them.
void deposit(Warp& warp, const Path& path) {
  const Instruction& instruction = path.instruction();
  const Registers registers = path.frame->registers();
  Exchange& exchange = warp.exchange;
  if (!names_members(instruction)) {
    for (const unsigned lane : EachLane(path.lanes)) exchange.members[lane] = kAllLanes;
    return;
  }
  for (const unsigned lane : EachLane(path.lanes)) {
    exchange.members[lane] = registers.at<LaneMask>(instruction.in[0])[lane];
  }
  if (instruction.in.size() < 2) return;
  const bool wide = path.frame->function->slots[instruction.in[1]].wide;
  for (const unsigned lane : EachLane(path.lanes)) {
    exchange.values[lane] = wide ? registers.at<std::uint64_t>(instruction.in[1])[lane]
                                 : registers.at<std::uint32_t>(instruction.in[1])[lane];
  }
}

LaneMask members_of(const Warp& warp, LaneMask lanes) {
  LaneMask members = 0;
  for (const unsigned lane : EachLane(lanes)) members |= warp.exchange.members[lane];
  return members & warp.live;
}

// Runs the instructions of paths that together hold every member.
void hold_meeting(Warp& warp, const Path* first, const Path* last) {
  const Grid& grid = *warp.grid;
  warp.exchange.present = 0;
  for (const Path* path = first; path != last; ++path) warp.exchange.present |= path->lanes;
  for (const Path* path = first; path != last; ++path) {
    warp.frame = path->frame;
    grid.announce(event::MeetingStart{warp, *path});
  }
  for (const Path* path = first; path != last; ++path) {
    warp.frame = path->frame;
    const Instruction& instruction = path->instruction();
    if (instruction.run != nullptr) {
      instruction.run({path->frame->registers(), path->lanes, warp}, instruction);
    }
    grid.announce(event::MeetingEnd{warp, *path, path + 1 == last});
  }
}

// PTX ISA, "shfl.sync": it waits for instructions "with the same qualifiers", at any address.
bool can_meet(const Path& one, const Path& other) {
  const Instruction& a = one.instruction();
  const Instruction& b = other.instruction();
  if (other.state != State::kAtMeeting) return false;
  if (!names_members(a)) return one.frame == other.frame && one.pc == other.pc;
  return a.role == b.role && a.run == b.run && a.mode == b.mode;
}

LaneMask waiting_with(const Warp& warp, const Path& path) {
  LaneMask waiting = 0;
  for (const Path& other : warp.paths) waiting |= can_meet(path, other) ? other.lanes : 0;
  return waiting;
}

// Holds a meeting of the lanes, waiting with `sample`, whose members have all come.
void try_meeting(Warp& warp, const Path sample) {
  const LaneMask waiting = waiting_with(warp, sample);
  LaneMask complete = 0;
  for (const unsigned lane : EachLane(waiting)) {
    if ((members_of(warp, lane_bit(lane)) & ~waiting) == 0) complete |= lane_bit(lane);
  }
  if (complete == 0) return;

  std::vector<Path> met;
  for (Path& path : warp.paths) {
    if ((path.lanes & complete) == 0) continue;
    if (!met.empty() && met.back().frame == path.frame && met.back().pc == path.pc) {
      met.back().lanes |= path.lanes & complete;
    } else {
      met.push_back({path.frame, path.pc, path.lanes & complete});
    }
    path.lanes &= ~complete;
  }
  const auto empty = [](const Path& path) { return path.lanes == 0; };
  warp.paths.erase(std::remove_if(warp.paths.begin(), warp.paths.end(), empty), warp.paths.end());
  hold_meeting(warp, met.data(), met.data() + met.size());
  for (const Path& path : met) warp.paths.push_back({path.frame, path.pc + 1, path.lanes});
}

void give_barrier_result(const Path& path, const Barrier& barrier) {
  const Instruction& instruction = path.instruction();
  std::uint32_t result = barrier.votes;
  if ((instruction.mode & kBarrierAll) != 0) result = barrier.votes == barrier.arrived ? 1 : 0;
  if ((instruction.mode & kBarrierAny) != 0) result = barrier.votes != 0 ? 1 : 0;
  for (const unsigned lane : EachLane(path.lanes)) {
    path.frame->registers().at<std::uint32_t>(instruction.out[0])[lane] = result;
  }
}

// PTX ISA, "exit": a barrier that waits for exited threads alone is released. Those that only
// arrived may have exited since, so it is the waiting ones that are counted for that.
bool is_complete(const Block& block, unsigned number) {
  const Barrier& barrier = block.barriers[number];
  if (barrier.arrived == 0) return false;
  if (barrier.expected == 0) return barrier.arrived >= block.live_threads;
  if (barrier.arrived >= barrier.expected) return true;
  unsigned waiting = 0;
  for (const Warp& warp : block.warps) {
    for (const Path& path : warp.paths) {
      if (path.state == State::kAtBarrier && path.detail == number)
        waiting += lane_count(path.lanes);
    }
  }
  return waiting == block.live_threads;
}

void release_if_complete(Block& block, unsigned number) {
  if (!is_complete(block, number)) return;
  Barrier& barrier = block.barriers[number];
  block.warps[0].grid->announce(event::BarrierRelease{block, number});
  for (Warp& warp : block.warps) {
    for (Path& path : warp.paths) {
      if (path.state != State::kAtBarrier || path.detail != number) continue;
      if (!path.instruction().out.empty()) give_barrier_result(path, barrier);
      path.state = State::kReady;
      ++path.pc;
    }
  }
  barrier = {};
}

}  // namespace

bool run_if_all_present(Warp& warp, const Path& path) {
  deposit(warp, path);
  if ((members_of(warp, path.lanes) & ~path.lanes) != 0) return false;
  hold_meeting(warp, &path, &path + 1);
  return true;
}

void wait_for_members(Warp& warp, Path path) {
  ++warp.waits;
  path.state = State::kAtMeeting;
  warp.paths.push_back(path);
  try_meeting(warp, path);
}

LaneMask missing_members(const Warp& warp, const Path& path) {
  return members_of(warp, path.lanes) & ~waiting_with(warp, path);
}

void arrive_at_barrier(Warp& warp, Path path) {
  const Instruction& instruction = path.instruction();
  if ((instruction.mode & kBarrierCluster) != 0) return meet_cluster(warp, path);
  const Registers registers = path.frame->registers();
  const unsigned lane = first_lane(path.lanes);
  const unsigned number =
      (instruction.mode & kBarrierOfWarpgroup) != 0
          ? Block::kNamedBarriers + warp.index / kWarpsPerGroup
          : registers.at<std::uint32_t>(instruction.in[0])[lane] % Block::kNamedBarriers;
  Barrier& barrier = warp.block->barriers[number];
  barrier.expected = registers.at<std::uint32_t>(instruction.in[1])[lane];
  barrier.arrived += lane_count(path.lanes);
  if (!instruction.out.empty()) {
    barrier.votes += lane_count(registers.true_lanes(instruction.in[2]) & path.lanes);
  }
  warp.grid->announce(event::BarrierArrival{warp, path, number});

  ++warp.waits;
  if ((instruction.mode & kBarrierArriveOnly) != 0) {
    ++path.pc;
  } else {
    path.state = State::kAtBarrier;
    path.detail = number;
  }
  warp.paths.push_back(path);
  release_if_complete(*warp.block, number);
}

void stop_waiting_for_exited(Warp& warp) {
  for (const Path& path : std::vector<Path>(warp.paths)) {
    if (path.state == State::kAtMeeting) try_meeting(warp, path);
  }
  for (unsigned number = 0; number < Block::kBarriers; ++number) {
    release_if_complete(*warp.block, number);
  }
}

}  // namespace warpsim
