// What a machine instruction costs, and what it makes a warp wait for.
#pragma once

#include <array>
#include <cstdint>

#include "observers/timing/constants.h"
#include "observers/timing/sass.h"

namespace warpsim::timing {

// The pipelines behind one scheduler. The four schedulers share kLsu.
enum class Pipe : std::uint8_t {
  kNone,
  kFma,       // either half of the FMA pipeline
  kFmaHeavy,  // the half that also multiplies integers and halves
  kAlu,
  kFp64,
  kXu,  // special functions and conversions
  kTensor,
  kBranch,
  kLsu,
  kLsuGlobal,  // its other queue, for global and local memory; no Operation names it
};
constexpr unsigned kPipes = 10;
constexpr unsigned kRegisterBanks = 2;

enum class Action : std::uint8_t {
  kCompute,
  kExchange,  // between lanes, through the LSU: a shuffle
  kFence,
  kClusterWait,
  kCommitCopies,
  kWaitForOlder,  // until the scoreboard has at most `argument` instructions outstanding
  kWgmma,
  kWaitForWgmma,  // likewise, for groups
  kWaitForBulkStores,
  // From here on, the trace says more.
  kConstant,
  kLoad,
  kStore,
  kAtomic,
  kAsyncCopy,
  kBulkCopy,
  kBarrier,
  kMbarrier,
};

struct Operation {
  [[nodiscard]] bool is_traced() const { return action >= Action::kConstant; }

  Pipe pipe = Pipe::kNone;
  Action action = Action::kCompute;
  Control control;
  // By bank: the registers that it reads, and those that it reads only if another warp came
  // between.
  std::array<std::uint8_t, kRegisterBanks> reads{}, reused{};
  std::uint8_t bytes = 4;       // for each lane
  std::uint8_t scoreboard = 0;  // of kWaitForOlder
  bool guarded = false;
  bool local = false;         // a spill, unless the trace has an address for it
  bool skips_l1 = false;      // it must see other multiprocessors' writes, or asks not to be kept
  bool waits = true;          // a barrier that does more than arrive
  bool ends_group = false;    // a wgmma that commits
  bool merges_lanes = false;  // an atomic whose lanes on one address count as one
  bool retries = false;       // a compare-and-swap in the assembler's own loop
  std::int32_t argument = 0;  // a count, a spill's offset, or the bytes of a wgmma's operands
  float interval = 0;         // cycles for which it holds its pipe
  float latency = 0;          // cycles until its scoreboard is free, memory aside
};

// Of a warp's mma; 0 for any other instruction.
unsigned mma_flops(const SassInstruction& instruction);

// Throws NoEstimate for an instruction that the model does not know.
Operation operation_of(const SassInstruction& instruction, const Constants& constants);

}  // namespace warpsim::timing
