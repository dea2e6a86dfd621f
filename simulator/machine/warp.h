// The state of running threads: frames, paths, warps and blocks.
#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <memory>
#include <vector>

#include "decode/function.h"
#include "machine/request.h"

namespace warpsim {

struct Block;
struct Cluster;
struct Grid;
struct SharedVariable;

constexpr unsigned kWarpsPerGroup = 4;
constexpr unsigned kMaxWarpgroups = 8;

// The thread that runs an instruction.
struct Issuer {
  const Warp& warp;
  const Instruction& instruction;
  unsigned lane;
};

// What a launch remembers about one memory instruction.
struct Site {
  std::shared_ptr<AccessShape> shape = std::make_shared<AccessShape>();
  Target last;  // the object that it used last
};

// What a launch keeps for one function.
struct Activity {
  std::uint32_t first_site = 0;              // see Step
  std::vector<std::unique_ptr<Site>> sites;  // by pc
  std::vector<Frame*> spare_frames;
  std::size_t stack_bytes = 0;  // of one call, on a GPU
};

// See machine/stalls.h.
struct LoopWatch {
  void restart() { trips = quiet_looks = 0; }

  std::uint64_t trips = 0;
  std::uint64_t quiet_looks = 0;  // since memory last changed
  std::uint64_t version = 0;      // of memory, during those
  // An earlier trip: its lanes (0 for none), Warp::waits and the registers of Loop::state.
  LaneMask lanes = 0;
  std::uint64_t waits = 0;
  std::vector<SlotStorage> sample;

  // See machine/forecast.h. Times are counts of the warp's instructions.
  struct Pace {
    std::uint64_t at, trips;  // of the last forecast
    std::uint64_t start;
    std::uint64_t quiet_since, version;  // of memory
    LaneMask sampled;                    // the lanes of the trip before, if `sides` are of that
  };
  Pace pace{};
  std::vector<Lanes<std::uint64_t>> sides;  // of Loop::tests
};

// One call of a function by some lanes of a warp.
struct Frame {
  [[nodiscard]] Registers registers() const { return Registers(slots.get()); }
  [[nodiscard]] std::byte* locals_of(unsigned lane) { return locals.data() + lane * lane_stride; }

  const Function* function = nullptr;
  Activity* activity = nullptr;
  unsigned number = 0;  // in its local addresses
  std::unique_ptr<SlotStorage[]> slots;
  std::vector<std::byte> locals;
  std::size_t lane_stride = 0;

  Warp* warp = nullptr;  // null while it is spare
  Frame* caller = nullptr;
  const Instruction* call = nullptr;
  unsigned depth = 0;
  std::size_t stack_bytes = 0;  // of this call and those that led to it
  LaneMask lanes = 0;           // that have yet to return

  std::vector<LoopWatch> loops;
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
    kSpent,      // its warp has run all the instructions that a Sample gives it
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
  Lanes<std::uint8_t> sources{};  // the lane that each read, after a shuffle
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
  std::uint64_t serial = 0;  // Grid::instructions when it was issued
};

struct Warp {
  static constexpr std::uint64_t kNotStalled = ~std::uint64_t{0};
  Grid* grid = nullptr;
  Block* block = nullptr;
  unsigned index = 0;                                  // in its block
  unsigned slot = 0;                                   // like its block's
  std::array<Lanes<std::uint32_t>, 3> thread_index{};  // %tid

  LaneMask live = 0;  // threads that exist and have not exited
  std::vector<Path> paths;
  Frame* frame = nullptr;          // of the path that is running
  std::uint64_t waits = 0;         // how often a path has needed another, at a barrier or a meeting
  bool napped = false;             // by __nanosleep, since it last went round a loop
  std::uint64_t instructions = 0;  // before its present turn
  std::uint64_t turn_start = 0;    // a value of Grid::instructions
  std::uint64_t stalled_at = kNotStalled;  // a version of memory
  LaneMask at_mbarrier = 0;                // lanes whose last test of one failed
  // Lanes between barrier.cluster's arrive and its wait: in this phase, and in the one before.
  LaneMask cluster_arrived = 0, cluster_completed = 0;
  Exchange exchange;
  std::vector<PendingCopy> copies;
  Lanes<std::uint32_t> committed_groups{};
};

struct SharedArray {
  const SharedVariable* variable = nullptr;
  Block* block = nullptr;
  std::vector<std::byte> data;
  Target target;
  unsigned slot = 0;  // like its block's
};

struct Barrier {
  unsigned expected = 0;  // threads; 0 for the whole block
  unsigned arrived = 0;
  unsigned votes = 0;  // true predicates, for bar.red
};

struct Block {
  static constexpr unsigned kNamedBarriers = 16;
  static constexpr unsigned kBarriers = kNamedBarriers + kMaxWarpgroups;

  std::uint64_t number = 0;  // x runs fastest
  unsigned slot = 0;         // small, and taken over by a later block when this one ends
  std::array<std::uint32_t, 3> index{};  // %ctaid
  Cluster* cluster = nullptr;
  unsigned rank = 0;  // in its cluster
  std::vector<Warp> warps;
  std::vector<unsigned> order;  // in which its warps take turns
  unsigned live_threads = 0;    // not 0 at its end if it is abandoned
  std::array<Barrier, kBarriers> barriers{};
  std::vector<std::unique_ptr<SharedArray>> shared;  // by tag, made on first use
};

// Blocks that run at the same time. In a launch without clusters, each block is one.
struct Cluster {
  std::vector<Block*> blocks;   // by rank
  std::vector<unsigned> order;  // in which they take turns
  unsigned slot = 0;            // like a block's
  std::uint32_t phase = 0;      // how often its barrier has completed
};

inline bool is_remote(const Warp& warp, const Target& target) {
  return target.shared != nullptr && target.shared->block != warp.block;
}

}  // namespace warpsim
