// A block in the replay: where its warps are, and what they wait for.
#pragma once

#include <algorithm>
#include <array>
#include <limits>
#include <vector>

#include "observers/timing/replay.h"

namespace warpsim::timing {

constexpr double kNever = std::numeric_limits<double>::infinity();

// Things that finish in the order in which they were started.
class Outstanding {
 public:
  void add(double done) {
    const double last = at_most(0);
    times_[count_++ % times_.size()] = std::max(done, last);
  }
  // When no more than `left` of them remain.
  [[nodiscard]] double at_most(std::size_t left) const {
    return left < std::min(count_, times_.size()) ? times_[(count_ - 1 - left) % times_.size()] : 0;
  }

 private:
  std::array<double, 8> times_{};
  std::size_t count_ = 0;
};

struct Wait {
  double until = 0;
  Stall reason = Stall::kWait;
  std::uint32_t pc = 0;  // of the instruction that is charged for it
};

struct ResidentBlock;

struct ResidentWarp {
  void wait(const Wait& other) {
    if (other.until > waiting.until) waiting = other;
  }

  const WarpTrace* trace = nullptr;
  ResidentBlock* block = nullptr;
  unsigned slot = 0;                  // on the multiprocessor; it decides the scheduler
  std::size_t step = 0, operand = 0;  // the next in its trace's path and operands
  std::uint32_t pc = 0, end = 0;      // in the current basic block

  double issued = 0;      // the cycle after its last issue
  double stalled_to = 0;  // by that instruction's own stall
  Wait waiting;           // the longest wait of its next instruction
  std::array<Wait, Control::kScoreboards> scoreboards{};
  std::array<Outstanding, Control::kScoreboards> outstanding{};
  Outstanding wgmma_groups;
  double copies_done = 0, stores_done = 0, wgmma_done = 0;
};

// A barrier, or one phase of an mbarrier.
struct Meeting {
  unsigned arrived = 0, expected = 0;
  double last = 0;  // when the last so far took effect
  std::vector<ResidentWarp*> waiters;
};

struct ResidentBlock {
  static constexpr unsigned kClusterBarrier = 16;

  std::vector<ResidentWarp> warps;
  unsigned live_warps = 0;
  double end = 0;
  std::array<Meeting, kClusterBarrier + 1> barriers{};  // `expected` is 0 for all live warps
  std::vector<Meeting> phases;
};

}  // namespace warpsim::timing
