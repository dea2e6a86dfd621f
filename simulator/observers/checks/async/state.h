// What the checks of bulk copies and wgmma keep beside frames, warps, blocks and shared arrays.
#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <deque>
#include <map>
#include <vector>

#include "machine/warp.h"
#include "observers/checks/race/stamp.h"

namespace warpsim {

// Groups of operations that complete in order: the phases of an mbarrier, a thread's bulk stores,
// or a warpgroup's wgmma.
struct Sequence {
  struct Wait {
    Stamp stamp;
    LaneMask lanes;
    std::uint32_t completed;  // the groups before this one; it never falls
  };

  std::uint32_t open = 0;  // the group that a new operation joins
  std::vector<Wait> waits;
};

struct AsyncOperation {
  enum class Kind : std::uint8_t { kCopy, kBulkStore, kMultiply, kThreadStore };

  Kind kind = Kind::kCopy;
  const Sequence* sequence = nullptr;
  std::uint32_t group = 0;  // for a thread's store, the proxy fences before it
  std::uint32_t place = 0;
  std::uint64_t block = 0;
  unsigned thread = 0;
};

// The phases of an mbarrier, and the bytes that it counts.
struct Transactions {
  Sequence phases;
  bool has_copies = false;  // until then its waits need no record
  // Of the open phase.
  std::uint64_t expected = 0, copied = 0;
  std::uint32_t expected_at = 0, copied_at = 0;  // places
};

struct AsyncBlockShadow {
  void clear() {
    operations.clear();
    mbarriers.clear();
    bulk_stores.clear();
    for (Sequence& groups : multiplies) groups.waits.clear();
  }

  std::deque<AsyncOperation> operations;
  std::map<const std::byte*, Transactions> mbarriers;
  std::map<unsigned, Sequence> bulk_stores;  // by thread
  std::array<Sequence, kMaxWarpgroups> multiplies;
};

struct AsyncWarpShadow {
  // Counts of wgmma groups: those with a wgmma so far, those committed and those waited for.
  std::uint32_t started = 0, committed = 0, completed = 0;
  // The mbarrier of its last try_wait, if that failed.
  const std::byte* awaited = nullptr;
  std::uint32_t awaited_at = 0;
  unsigned awaiting_lane = 0;
};

// The last operations on each 16 bytes of an array. A column takes no memory until it is used.
struct AsyncArrayShadow {
  enum Column : std::uint8_t { kFill, kThreadStore, kCopyRead, kFirstMultiply };

  std::array<std::vector<const AsyncOperation*>, kFirstMultiply + kMaxWarpgroups> columns;
};

// The wgmma that last wrote a register.
struct PendingSum {
  std::uint32_t groups = 0;  // that must have completed
  std::uint32_t place = 0;
};

}  // namespace warpsim
