// Times are worked out when an instruction issues, since every unit serves in order. So the only
// events are issues, and idle cycles cost nothing.
#include "observers/timing/replay.h"

#include "observers/timing/load_store_unit.h"
#include "observers/timing/resident_block.h"

namespace warpsim::timing {
namespace {

// How far ahead of a pipeline's work an instruction may join its queue, in cycles. The pipelines of
// fixed latency have no queue.
constexpr double kQueueCycles = 32;
// Likewise for the register file: an instruction has three cycles in which to read its operands.
constexpr double kOperandCycles = 2;
constexpr unsigned kStackLinesLog2 = 20;

struct Scheduler {
  std::vector<double> ready;  // for each of its slots
  std::vector<Pipe> wants;    // likewise
  std::vector<std::size_t> ages;
  std::vector<ResidentWarp*> warps;
  std::array<double, kPipes> free{};  // kFma is the lite half
  double next = 0;                    // it issues nothing before this
  double port_free = 0;
  std::array<double, kRegisterBanks> banks_free{};
  std::size_t last = 0;
};

class Multiprocessor {
 public:
  Multiprocessor(const Code& code, const std::vector<BlockTrace>& blocks, const Setting& setting,
                 const Constants& constants)
      : code_(code),
        queue_(blocks),
        constants_(constants),
        far_(constants, setting.share, setting.buffers),
        lsu_(constants, setting.shared_bytes * setting.resident_blocks, far_),
        blocks_(std::min<std::size_t>(setting.resident_blocks, blocks.size())),
        warps_(blocks[0].warps.size()),
        start_interval_(std::max(constants.cycles(constants["block_start_ns"]) / setting.share,
                                 constants["warp_start_cycles"] * warps_)),
        turnaround_(constants["block_turnaround_cycles"] +
                    constants["block_turnaround_warp_cycles"] * warps_),
        branch_latency_(constants["branch_latency"]),
        barrier_latency_(constants["barrier_latency"]),
        barrier_warp_cycles_(constants["barrier_warp_cycles"]),
        cold_instruction_(constants["cold_instruction_cycles"]),
        fetched_(code.flow.blocks().size()) {
    result_.stalls.resize(code.operations.size());
    for (Scheduler& scheduler : schedulers_) {
      const std::size_t slots = (blocks_.size() * warps_ + kSchedulers - 1) / kSchedulers;
      scheduler.ready.assign(slots, kNever);
      scheduler.wants.resize(slots);
      scheduler.ages.resize(slots);
      scheduler.warps.resize(slots);
    }
  }

  Replay run() {
    for (ResidentBlock& block : blocks_) start(block, 0);
    while (result_.block_ends.size() < queue_.size()) {
      const auto sooner = [](const Scheduler& a, const Scheduler& b) { return a.next < b.next; };
      Scheduler& scheduler = *std::min_element(schedulers_.begin(), schedulers_.end(), sooner);
      if (scheduler.next == kNever) {
        release_all();
      } else {
        schedule(scheduler);
      }
      while (!ended_.empty()) replace_ended();
    }
    result_.cycles = std::max(result_.cycles, far_.drained());
    result_.start_cycles = starter_.busy;
    result_.dram_cycles = far_.dram_cycles();
    result_.l1_cycles = std::max(lsu_.busy_cycles(), far_.port_cycles());
    result_.l2_cycles = far_.l2_cycles();
    result_.dram_bytes = far_.dram_bytes();
    result_.conflict_share = lsu_.conflict_share();
    return std::move(result_);
  }

 private:
  void start(ResidentBlock& block, double now) {
    if (started_ == queue_.size()) return;
    const BlockTrace& trace = queue_[started_++];
    now = starter_.take(now, start_interval_);
    block = {
        std::vector<ResidentWarp>(warps_), warps_, now, {}, std::vector<Meeting>(trace.phases)};
    for (unsigned index = 0; index < warps_; ++index) {
      ResidentWarp& warp = block.warps[index];
      warp.trace = &trace.warps[index];
      warp.block = &block;
      warp.slot = (&block - blocks_.data()) * warps_ + (index + started_) % warps_;
      schedulers_[warp.slot % kSchedulers].ages[warp.slot / kSchedulers] =
          started_ * warps_ + index;
      warp.issued = warp.stalled_to = warp.waiting.until = now;
      for (const Event* event : warp.trace->operands) {
        if (event != nullptr && event->phase != Event::kNoPhase &&
            event->kind != Event::Kind::kWait) {
          ++block.phases[event->phase].expected;
        }
      }
    }
    for (ResidentWarp& warp : block.warps) fetch(warp);
  }

  void replace_ended() {
    ResidentBlock& block = *ended_.back();
    ended_.pop_back();
    result_.block_ends.push_back({block.end, result_.instructions});
    result_.cycles = std::max(result_.cycles, block.end);
    start(block, block.end + turnaround_);
  }

  [[nodiscard]] double pipe_ready(const Scheduler& scheduler, Pipe pipe) const {
    const auto free = [&](Pipe which) { return scheduler.free[static_cast<unsigned>(which)]; };
    switch (pipe) {
      case Pipe::kFma:
        return std::min(free(Pipe::kFma), free(Pipe::kFmaHeavy));
      case Pipe::kLsu:
        return lsu_.free() - kQueueCycles;
      case Pipe::kLsuGlobal:
        return lsu_.free() - 2 * kQueueCycles;
      case Pipe::kXu:
      case Pipe::kBranch:
        return free(pipe) - kQueueCycles;
      default:
        return free(pipe);
    }
  }

  // It keeps to one warp for as long as it can, and then takes the oldest that is ready.
  void schedule(Scheduler& scheduler) {
    const double now = now_ = scheduler.next;
    const auto can_issue_at = [&](std::size_t slot) {
      return std::max(scheduler.ready[slot], pipe_ready(scheduler, scheduler.wants[slot]));
    };
    std::size_t choice = scheduler.last;
    if (can_issue_at(choice) > now) {
      double soonest = kNever;
      for (std::size_t slot = 0; slot < scheduler.ready.size(); ++slot) {
        if (scheduler.ready[slot] > soonest || scheduler.ready[slot] == kNever) continue;
        const double at = std::max(can_issue_at(slot), now);
        if (at < soonest || (at == soonest && scheduler.ages[slot] < scheduler.ages[choice])) {
          soonest = at;
          choice = slot;
        }
      }
      if (soonest > now) {
        scheduler.next = soonest;
        return;
      }
    }
    const bool same_warp = std::exchange(scheduler.last, choice) == choice;
    scheduler.ready[choice] = kNever;
    issue(scheduler, *scheduler.warps[choice], same_warp);
  }

  void charge(const Scheduler& scheduler, const ResidentWarp& warp, double now) {
    const auto add = [&](std::uint32_t pc, Stall reason, double cycles) {
      result_.stalls[pc][static_cast<unsigned>(reason)] += cycles;
    };
    const Operation& operation = code_.operations[warp.pc];
    Stall held = Stall::kNotSelected;
    if (operation.pipe == Pipe::kLsu &&
        pipe_ready(scheduler, operation.pipe) > warp.waiting.until) {
      held = is_far(next_event(warp), operation) ? Stall::kLgThrottle : Stall::kMioThrottle;
    } else if (operation.interval > 1.5 && pipe_ready(scheduler, operation.pipe) > now - 1) {
      held = Stall::kMathPipeThrottle;
    }
    add(warp.pc, Stall::kSelected, 1);
    add(warp.pc, Stall::kWait, warp.stalled_to - warp.issued);
    add(warp.waiting.pc, warp.waiting.reason, warp.waiting.until - warp.stalled_to);
    add(warp.pc, held, now - warp.waiting.until);
  }

  [[nodiscard]] const Event* next_event(const ResidentWarp& warp) const {
    return code_.operations[warp.pc].is_traced() ? warp.trace->operands[warp.operand] : nullptr;
  }

  static bool is_far(const Event* event, const Operation& operation) {
    return operation.local || (event != nullptr && event->lines > 0);
  }

  [[nodiscard]] Pipe queue_for(const ResidentWarp& warp, const Operation& operation) const {
    if (operation.action == Action::kWgmma) return Pipe::kNone;
    return operation.pipe == Pipe::kLsu && is_far(next_event(warp), operation) ? Pipe::kLsuGlobal
                                                                               : operation.pipe;
  }

  // Returns when the instruction enters its pipeline.
  double occupy(Scheduler& scheduler, const Operation& operation, double cycles, double now) {
    Pipe pipe = operation.pipe;
    result_.pipe_cycles[static_cast<unsigned>(pipe)] += pipe == Pipe::kLsu ? 1 : cycles;
    if (pipe == Pipe::kNone || pipe == Pipe::kLsu) return now;
    if (pipe == Pipe::kFma) {
      cycles *= 2;
      if (scheduler.free[static_cast<unsigned>(pipe)] > now) pipe = Pipe::kFmaHeavy;
    }
    double& free = scheduler.free[static_cast<unsigned>(pipe)];
    const double start = std::max(free, now);
    free = start + cycles;
    return start;
  }

  // Returns when the scheduler can issue again.
  static double read_registers(Scheduler& scheduler, const Operation& operation, bool same_warp,
                               double now) {
    double next = now + 1;
    for (unsigned bank = 0; bank < kRegisterBanks; ++bank) {
      double& free = scheduler.banks_free[bank];
      free = std::max(free, now) + operation.reads[bank] + (same_warp ? 0 : operation.reused[bank]);
      next = std::max(next, free - kOperandCycles);
    }
    return next;
  }

  void issue(Scheduler& scheduler, ResidentWarp& warp, bool same_warp) {
    const double now = now_;
    const Operation& operation = code_.operations[warp.pc];
    const Event* event = next_event(warp);
    charge(scheduler, warp, now);
    ++result_.instructions;
    scheduler.next = scheduler.port_free = read_registers(scheduler, operation, same_warp, now);
    warp.issued = now + 1;
    warp.stalled_to = now + operation.control.stall;
    warp.waiting = {warp.stalled_to, Stall::kWait, warp.pc};

    const bool repeats = operation.action == Action::kConstant && event != nullptr;
    const double cycles = operation.interval * (repeats ? event->wavefronts : 1.0);
    const double start = occupy(scheduler, operation, cycles, now);
    LoadStoreUnit::Times times{start, start + cycles - operation.interval + operation.latency};
    bool goes_on = true;
    if (operation.pipe == Pipe::kLsu) {
      times = access(warp, operation, event, now);
    } else if (operation.action != Action::kCompute) {
      goes_on = synchronize(warp, operation, event, times);
    }

    const Stall reason =
        is_far(event, operation) ? Stall::kLongScoreboard : Stall::kShortScoreboard;
    hold(warp, operation.control.read, {times.read, Stall::kShortScoreboard, warp.pc});
    hold(warp, operation.control.write, {times.done, reason, warp.pc});
    if (operation.is_traced()) ++warp.operand;
    ++warp.pc;
    if (goes_on) fetch(warp);
  }

  static void hold(ResidentWarp& warp, unsigned scoreboard, const Wait& wait) {
    if (scoreboard >= Control::kScoreboards) return;
    if (wait.until > warp.scoreboards[scoreboard].until) warp.scoreboards[scoreboard] = wait;
    warp.outstanding[scoreboard].add(wait.until);
  }

  static const Line* lines_of(const ResidentWarp& warp, const Event* event) {
    return event != nullptr ? warp.trace->lines.data() + event->first_line : nullptr;
  }

  LoadStoreUnit::Times access(ResidentWarp& warp, const Operation& operation, const Event* event,
                              double now) {
    const std::uint64_t stack = std::uint64_t{warp.slot} << kStackLinesLog2;
    const auto times = lsu_.serve(operation, event, lines_of(warp, event), stack, now);
    if (operation.action == Action::kAsyncCopy) {
      warp.copies_done = std::max(warp.copies_done, times.done);
    } else if (operation.action == Action::kStore) {
      warp.stores_done = std::max(warp.stores_done, times.done);
    }
    return times;
  }

  // Returns false if the warp now waits for others.
  bool synchronize(ResidentWarp& warp, const Operation& operation, const Event* event,
                   LoadStoreUnit::Times& times) {
    const double now = now_;
    switch (operation.action) {
      case Action::kFence:
        warp.wait({std::max(now, warp.stores_done) + constants_["fence_latency"], Stall::kMembar,
                   warp.pc});
        break;
      case Action::kCommitCopies:
        times.done = warp.copies_done;
        break;
      case Action::kWaitForOlder:
        warp.wait({warp.outstanding[operation.scoreboard].at_most(operation.argument),
                   Stall::kLongScoreboard, warp.pc});
        break;
      case Action::kWgmma:
        times.done =
            std::max(times.read + operation.interval, lsu_.read_operands(operation.argument, now));
        warp.wgmma_done = std::max(warp.wgmma_done, times.done + operation.latency);
        if (operation.ends_group) warp.wgmma_groups.add(warp.wgmma_done);
        break;
      case Action::kWaitForWgmma:
        warp.wait({warp.wgmma_groups.at_most(operation.argument), Stall::kGmma, warp.pc});
        break;
      case Action::kWaitForBulkStores:
        times.done = warp.stores_done;
        break;
      case Action::kBulkCopy:
        if (event != nullptr) copy_in_bulk(warp, *event);
        break;
      case Action::kMbarrier:
        return event == nullptr || use_mbarrier(warp, *event);
      case Action::kBarrier:
        if (event == nullptr) return operation.guarded || arrive(warp, 0, 0, operation.waits);
        return arrive(warp, event->barrier, event->warps, operation.waits);
      case Action::kClusterWait:
        return arrive(warp, ResidentBlock::kClusterBarrier, 0, true);
      default:
        break;
    }
    return true;
  }

  void copy_in_bulk(ResidentWarp& warp, const Event& event) {
    const double done = lsu_.copy_in_bulk(event, lines_of(warp, &event), now_);
    if (event.stores) warp.stores_done = std::max(warp.stores_done, done);
    if (event.phase != Event::kNoPhase) count_in(warp.block->phases[event.phase], done);
  }

  bool use_mbarrier(ResidentWarp& warp, const Event& event) {
    if (event.phase == Event::kNoPhase) return true;
    Meeting& phase = warp.block->phases[event.phase];
    if (event.kind != Event::Kind::kWait) {
      count_in(phase, std::max(now_, warp.copies_done) + constants_["mbarrier_latency"]);
      return true;
    }
    warp.wait({phase.last, Stall::kLongScoreboard, warp.pc});
    if (phase.arrived >= phase.expected) return true;
    phase.waiters.push_back(&warp);
    return false;
  }

  void count_in(Meeting& phase, double at) {
    phase.last = std::max(phase.last, at);
    if (++phase.arrived == phase.expected) release(phase, phase.last, Stall::kLongScoreboard);
  }

  bool arrive(ResidentWarp& warp, unsigned number, unsigned expected, bool waits) {
    Meeting& barrier = warp.block->barriers[number];
    barrier.expected = expected;
    ++barrier.arrived;
    const double end = complete(*warp.block, number);
    if (!waits) return true;
    if (end == kNever) barrier.waiters.push_back(&warp);
    if (end != kNever) warp.wait({end, Stall::kBarrier, warp.pc});
    return end != kNever;
  }

  // Returns when the barrier's warps go on, or kNever if some have yet to come.
  double complete(ResidentBlock& block, unsigned number) {
    Meeting& barrier = block.barriers[number];
    const unsigned expected = barrier.expected != 0 ? barrier.expected : block.live_warps;
    if (barrier.arrived == 0 || barrier.arrived < expected) return kNever;
    const double end = now_ + (number == ResidentBlock::kClusterBarrier
                                   ? constants_["cluster_barrier_latency"]
                                   : barrier_latency_ + barrier_warp_cycles_ * barrier.arrived);
    barrier.arrived = 0;
    release(barrier, end, Stall::kBarrier);
    return end;
  }

  void release(Meeting& meeting, double at, Stall reason) {
    for (ResidentWarp* warp : std::exchange(meeting.waiters, {})) {
      warp->wait({at, reason, warp->pc - 1});
      fetch(*warp);
    }
  }

  // In a trace that was cut short, a warp may wait for one that stopped earlier.
  void release_all() {
    for (ResidentBlock& block : blocks_) {
      for (Meeting& barrier : block.barriers) {
        barrier.arrived = 0;
        release(barrier, now_, Stall::kBarrier);
      }
      for (Meeting& phase : block.phases) release(phase, now_, Stall::kBarrier);
    }
  }

  // Offers the warp's next instruction to its scheduler.
  void fetch(ResidentWarp& warp) {
    if (warp.pc == warp.end) {
      if (warp.step == warp.trace->path.size()) return exit(warp);
      const Flow::Block& next = code_.flow.blocks()[warp.trace->path[warp.step++]];
      if (next.first != warp.pc && warp.step > 1) {
        warp.wait({warp.issued + branch_latency_, Stall::kBranchResolving, warp.pc - 1});
      }
      // The first warp to come to some code waits for it to be fetched.
      double& fetched = fetched_[&next - code_.flow.blocks().data()];
      if (fetched == 0) fetched = warp.waiting.until + cold_instruction_ * (next.end - next.first);
      warp.wait({fetched, Stall::kBranchResolving, next.first});
      warp.pc = next.first;
      warp.end = next.end;
    }
    const Operation& operation = code_.operations[warp.pc];
    for (const unsigned scoreboard : EachLane(operation.control.waits)) {
      warp.wait(warp.scoreboards[scoreboard]);
    }
    Scheduler& scheduler = schedulers_[warp.slot % kSchedulers];
    const unsigned slot = warp.slot / kSchedulers;
    scheduler.warps[slot] = &warp;
    scheduler.wants[slot] = queue_for(warp, operation);
    scheduler.ready[slot] = warp.waiting.until;
    scheduler.next = std::min(scheduler.next, std::max(warp.waiting.until, scheduler.port_free));
  }

  // A warp keeps its registers until its stores have read them.
  void exit(ResidentWarp& warp) {
    ResidentBlock& block = *warp.block;
    for (const Wait& scoreboard : warp.scoreboards) warp.wait(scoreboard);
    block.end = std::max({block.end, warp.waiting.until, warp.wgmma_done});
    if (--block.live_warps == 0) return ended_.push_back(&block);
    complete(block, 0);
    complete(block, ResidentBlock::kClusterBarrier);
  }

  const Code& code_;
  const std::vector<BlockTrace>& queue_;
  const Constants& constants_;
  FarMemory far_;
  LoadStoreUnit lsu_;
  std::vector<ResidentBlock> blocks_;
  unsigned warps_;  // in a block
  double start_interval_, turnaround_, branch_latency_, barrier_latency_, barrier_warp_cycles_;
  double cold_instruction_;
  std::vector<double> fetched_;  // by basic block

  std::array<Scheduler, kSchedulers> schedulers_;
  Server starter_;
  std::size_t started_ = 0;
  std::vector<ResidentBlock*> ended_;
  double now_ = 0;
  Replay result_;
};

}  // namespace

Replay replay(const Code& code, const std::vector<BlockTrace>& blocks, const Setting& setting,
              const Constants& constants) {
  return Multiprocessor(code, blocks, setting, constants).run();
}

}  // namespace warpsim::timing
