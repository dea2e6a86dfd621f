// What the checks keep beside each frame, warp, block, cluster and shared array.
#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <map>
#include <memory>
#include <utility>
#include <vector>

#include "decode/function.h"
#include "machine/memory/byte_set.h"
#include "machine/shape.h"
#include "observers/checks/async/state.h"
#include "observers/checks/race/history.h"
#include "observers/checks/race/state.h"
#include "observers/checks/undefined/taint.h"

namespace warpsim {

// Lanes that an undefined value has steered into the code [first, end). See undefined/choices.h.
struct Doubt {
  std::uint32_t first = 0, end = 0;
  Taint taint;
};

struct FrameShadow {
  std::size_t tainted_slots = 0;  // and doubts

  std::vector<Taint> taints;     // by slot
  std::vector<OriginId> locals;  // by byte
  std::vector<Doubt> doubts;

  std::vector<PendingSum> sums;  // by slot; empty until a wgmma runs
};

// See observers/checks/bypass.h.
struct RecentStep {
  const Function* function = nullptr;
  const Instruction* instruction = nullptr;
  LaneMask lanes = 0;
};

// A cp.async that has not been waited for.
struct CopyShadow {
  Taint taint;
  std::uint32_t place = 0;  // of the instruction, or of the user's call that led to it
};

struct WarpShadow {
  WarpOrder order;
  AsyncWarpShadow async;
  LaneMask after_dependency = 0;  // see observers/checks/dependency.h

  Taint exchanged;                             // of Exchange::values
  std::map<std::uint64_t, CopyShadow> copies;  // by PendingCopy::serial
  std::array<RecentStep, 4> steps;
  std::size_t step_count = 0;  // since the last barrier
};

// A warp's latest access to another block's shared memory. See observers/checks/clusters.h.
struct Visit {
  Stamp stamp;
  unsigned lane = 0;
  std::uint32_t phase = 0;  // of the cluster's barrier: the first that must wait for it
  const SharedVariable* variable = nullptr;
  const std::byte* flag = nullptr;  // what it set, if the owner could be polling that
};

struct BlockShadow {
  BlockOrder order;
  AsyncBlockShadow async;
  History history;  // of shared memory; rank 0 keeps a cluster's
  Looks looks;

  std::uint32_t cluster_phases_seen = 0;                  // by any of its threads
  std::map<std::pair<unsigned, unsigned>, Visit> visits;  // by the visitor's rank and warp
  bool has_awaited_dependency = false;
  bool triggered_early = false;  // let the next kernel start while the one before may still run
};

struct ClusterShadow {
  Release first_release = 0;           // none before it is of this cluster
  Release arrivals = 0, complete = 0;  // at its barrier: in this phase, and in the one before
  bool orders_all = true;              // whether the phase comes after every shared access so far
  std::vector<std::pair<Stamp, unsigned>> dependency_waits;  // each with its lane
};

struct DeferredLoad {
  Stamp stamp;
  std::shared_ptr<AccessShape> shape;
  std::size_t offset = 0;
};

struct SharedShadow {
  bool in_use = false;
  ByteSet defined;
  std::vector<OriginId> origins;  // of the other bytes; empty while all are kNeverWritten
  bool filled_by_user = false, filled_by_library = false;

  Pages pages;
  // Between two barriers most arrays are only read, and then their marks are never needed.
  bool stored = false;
  std::vector<DeferredLoad> deferred;

  AsyncArrayShadow async;
};

}  // namespace warpsim
