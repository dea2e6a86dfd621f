// The state of running threads: frames, paths, warps and blocks.
#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <memory>
#include <vector>

#include "decode/function.h"
#include "machine/request.h"
#include "observers/checks/state.h"
#include "observers/counters/tally.h"

namespace warpsim {

struct Block;
struct Cluster;
struct Grid;
struct SharedVariable;

// What a launch remembers about one memory instruction.
struct Site {
  std::shared_ptr<Shape> shape = std::make_shared<Shape>();
  Target last;  // the object that it used last
  MemoryTally tally;
};

// What a launch keeps for one function.
struct Activity {
  std::vector<Tally> tallies;                // by pc
  std::vector<std::unique_ptr<Site>> sites;  // likewise
  std::vector<Frame*> spare_frames;
  std::uint32_t called_from = 0;  // the first such place; code with no line of its own counts there
};

// One call of a function by some lanes of a warp.
struct Frame {
  [[nodiscard]] Registers registers() { return Registers(slots.data()); }
  [[nodiscard]] std::byte* locals_of(unsigned lane) { return locals.data() + lane * lane_stride; }

  const Function* function = nullptr;
  Activity* activity = nullptr;
  unsigned number = 0;  // in its local addresses
  std::vector<SlotStorage> slots;
  std::vector<std::byte> locals;
  std::size_t lane_stride = 0;

  Warp* warp = nullptr;  // null while it is spare
  Frame* caller = nullptr;
  const Instruction* call = nullptr;
  unsigned depth = 0;
  LaneMask lanes = 0;  // that have yet to return

  FrameShadow shadow;
};

// Lanes of a warp that are at the same instruction.
struct Path {
  enum class State : std::uint8_t {
    kReady,
    kAtBarrier,
    kAtClusterBarrier,
    kAtMeeting,  // of a warp-wide instruction, waiting for its other members
    kYielded,    // may be waiting for another block
    kAsleep,     // in a loop that will repeat itself until memory changes
  };

  [[nodiscard]] const Instruction& instruction() const { return frame->function->code[pc]; }

  Frame* frame = nullptr;
  std::uint32_t pc = 0;
  LaneMask lanes = 0;
  State state = State::kReady;
  std::uint64_t detail = 0;  // the barrier's number, or Grid::memory_version when it fell asleep
};

// The operands of a warp-wide instruction, which its members may bring from different branches.
struct Exchange {
  Lanes<LaneMask> members{};
  Lanes<std::uint64_t> values{};
  LaneMask present = 0;
};

// A cp.async that has not been waited for.
struct PendingCopy {
  static constexpr unsigned kMaxBytes = 16;

  const Instruction* instruction = nullptr;
  LaneMask lanes = 0;
  unsigned bytes = 0;
  Addresses destinations{};
  Lanes<std::uint32_t> groups{};
  std::array<std::byte, std::size_t{kWarpSize} * kMaxBytes> values{};
  Taint taint{};
  std::uint32_t place = 0;  // of the instruction, or of the user's call that led to it
};

struct Warp {
  Grid* grid = nullptr;
  Block* block = nullptr;
  unsigned index = 0;                                  // in its block
  std::array<Lanes<std::uint32_t>, 3> thread_index{};  // %tid

  LaneMask live = 0;  // threads that exist and have not exited
  std::vector<Path> paths;
  Frame* frame = nullptr;   // of the path that is running
  std::uint64_t waits = 0;  // how often a path has needed another, at a barrier or a meeting
  bool napped = false;      // by __nanosleep, since it last went round a loop
  // Lanes between barrier.cluster's arrive and its wait: in this phase, and in the one before.
  LaneMask cluster_arrived = 0, cluster_completed = 0;
  Exchange exchange;
  std::vector<PendingCopy> copies;
  Lanes<std::uint32_t> committed_groups{};

  WarpShadow shadow;
};

struct SharedArray {
  const SharedVariable* variable = nullptr;
  Block* block = nullptr;
  std::vector<std::byte> data;
  Target target;
  SharedShadow shadow;
};

struct Barrier {
  unsigned expected = 0;  // threads; 0 for the whole block
  unsigned arrived = 0;
  unsigned votes = 0;  // true predicates, for bar.red
};

struct Block {
  static constexpr unsigned kNamedBarriers = 16;
  static constexpr unsigned kBarriers = kNamedBarriers + kMaxWarpgroups;

  std::uint64_t number = 0;              // x runs fastest
  std::array<std::uint32_t, 3> index{};  // %ctaid
  Cluster* cluster = nullptr;
  unsigned rank = 0;  // in its cluster
  std::vector<Warp> warps;
  unsigned live_threads = 0;
  std::array<Barrier, kBarriers> barriers{};
  std::vector<std::unique_ptr<SharedArray>> shared;  // by tag, made on first use

  BlockShadow shadow;
};

// Blocks that run at the same time. In a launch without clusters, each block is one.
struct Cluster {
  std::vector<Block*> blocks;  // by rank
  std::uint32_t phase = 0;     // how often its barrier has completed

  ClusterShadow shadow;
};

}  // namespace warpsim
