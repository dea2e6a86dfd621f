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

constexpr std::size_t kCellBytes = 16;  // that share one record of their last operations

inline unsigned thread_of(const Warp& warp, unsigned lane) { return warp.index * kWarpSize + lane; }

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
  enum class Kind : std::uint8_t { kCopy, kBulkStore, kMultiply };

  Kind kind = Kind::kCopy;
  const Sequence* sequence = nullptr;
  std::uint32_t group = 0;
  std::uint32_t place = 0;
  std::uint64_t block = 0;
  unsigned thread = 0;
};

// A warp's stores at one place, between two of its synchronisations. See async/proxies.h.
struct ThreadStore {
  struct Fence {
    Stamp stamp;
    LaneMask lanes;
    LaneMask covered;  // the writers that it comes after
  };

  Stamp stamp;
  LaneMask lanes = 0;
  std::uint64_t fences_before = 0;  // in the whole launch
  std::vector<Fence> fences{};
  bool settled = false;
};

// Those of one block in one kind of memory, which a later proxy fence may cover.
struct UnfencedStores {
  std::vector<ThreadStore*> recent;
  std::uint64_t last_fence = 0;
};

// The phases of an mbarrier, and the bytes that it counts.
struct Transactions {
  Sequence phases;
  bool has_copies = false;   // until then its waits need no record
  bool awaits_test = false;  // a phase has ended, and no thread has seen that
  // Of the open phase.
  std::uint64_t expected = 0, copied = 0;
  std::uint32_t expected_at = 0, copied_at = 0;  // places
};

struct AsyncBlockShadow {
  void clear() {
    operations.clear();
    mbarriers.clear();
    bulk_stores.clear();
    thread_stores.clear();
    shared_stores = global_stores = {};
    for (Sequence& groups : multiplies) groups.waits.clear();
  }

  std::deque<AsyncOperation> operations;
  std::map<const std::byte*, Transactions> mbarriers;
  std::map<unsigned, Sequence> bulk_stores;  // by thread
  std::array<Sequence, kMaxWarpgroups> multiplies;
  std::deque<ThreadStore> thread_stores;  // to shared memory
  UnfencedStores shared_stores, global_stores;
};

// What last wrote a register, or a word of local memory.
struct PendingSum {
  std::uint32_t groups = 0;  // of wgmma, that must have completed
  std::uint32_t place = 0;
  std::uint32_t stretch = 0;  // if it was no wgmma: AsyncWarpShadow::stretch
};

struct AsyncWarpShadow {
  // Counts of wgmma groups: those with a wgmma so far, those committed and those waited for.
  std::uint32_t started = 0, committed = 0, completed = 0;
  bool has_fenced = false;
  // From a wgmma.wait_group to the next wgmma.fence, that wait's number; else 0.
  std::uint32_t stretch = 0, waits = 0;
  std::map<const std::byte*, PendingSum> local_sums;
  bool multiplies_registers = false;  // a wgmma took A from them
  // The mbarrier of its last try_wait, if that failed.
  const std::byte* awaited = nullptr;
  std::uint32_t awaited_at = 0;
  unsigned awaiting_lane = 0;
};

// The last operations on each 16 bytes of an array. A column takes no memory until it is used.
struct AsyncArrayShadow {
  enum Column : std::uint8_t { kFill, kCopyRead, kFirstMultiply };

  std::array<std::vector<const AsyncOperation*>, kFirstMultiply + kMaxWarpgroups> columns;
  std::vector<const ThreadStore*> thread_stores;
};

}  // namespace warpsim
