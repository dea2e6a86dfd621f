// Runs traced blocks through one multiprocessor: its four schedulers, their pipelines, the warps'
// scoreboards and barriers, and the memory behind them.
#pragma once

#include <array>
#include <vector>

#include "observers/timing/code.h"
#include "observers/timing/far_memory.h"
#include "observers/timing/trace.h"

namespace warpsim::timing {

// Why a warp does not issue, as in the Nsight Compute Profiling Guide, "Warp Stall Reasons".
enum class Stall : std::uint8_t {
  kSelected,
  kWait,
  kLongScoreboard,
  kShortScoreboard,
  kBarrier,
  kMembar,
  kGmma,
  kBranchResolving,
  kMathPipeThrottle,
  kMioThrottle,
  kLgThrottle,
  kNotSelected,
};
constexpr unsigned kStalls = 12;
using StallCycles = std::array<double, kStalls>;

// The multiprocessor's place in the launch.
struct Setting {
  unsigned resident_blocks = 1;
  double shared_bytes = 0;  // of one block
  double share = 1;         // of the launch's work, and so of the L2 and DRAM
  std::vector<SectorCost> buffers;
};

// Times are in cycles.
struct Replay {
  struct Milestone {
    double cycles = 0, instructions = 0;
  };

  double cycles = 0;
  std::vector<Milestone> block_ends;  // in order
  double instructions = 0;
  std::array<double, kPipes> pipe_cycles{};  // summed over the schedulers
  double l1_cycles = 0, l2_cycles = 0, dram_cycles = 0, start_cycles = 0;
  double dram_bytes = 0;
  double conflict_share = 0;
  // By instruction. A wait for a result is charged to the instruction that gives it.
  std::vector<StallCycles> stalls;
};

Replay replay(const Code& code, const std::vector<BlockTrace>& blocks, const Setting& setting,
              const Constants& constants);

}  // namespace warpsim::timing
