// Who made an access, and when: all that is needed to tell whether it comes before another.
#pragma once

#include <cstdint>

#include "decode/instruction.h"
#include "machine/memory/allocation.h"

namespace warpsim {

// How far an access says that it expects other threads at the same address.
enum class Strength : std::uint8_t {
  kPlain,
  kVolatile,  // a volatile store, or a volatile load of data
  kHint,      // a volatile load of several addresses, which steers its threads
  kAtomic,    // an atomic that writes, and whose result decides nothing
  kLook,      // a look at a flag, any other atomic, or a part of a library's own protocol
};

enum class Trait : std::uint8_t {
  kNone,
  kReadOnly,  // a load through the read-only path
  kIdle,      // a library's store that changes nothing
  // Under a lock; see locks.h.
  kUnacquired,
  kAcquiredInBlock,
};

// One warp's accesses at one place, between two of its synchronisations.
struct Stamp {
  bool operator==(const Stamp& other) const {
    return place == other.place && warp == other.warp && time == other.time &&
           block == other.block && epoch == other.epoch && kind == other.kind &&
           strength == other.strength && trait == other.trait && lock == other.lock;
  }
  [[nodiscard]] bool is_read_only() const { return trait == Trait::kReadOnly; }
  [[nodiscard]] bool is_volatile_store() const {
    return strength == Strength::kVolatile && kind == AccessKind::kStore;
  }

  std::uint32_t block = 0;
  std::uint32_t epoch = 0;         // the block's count of barriers
  std::uint32_t time = 0;          // the warp's count of its own synchronisations
  std::uint32_t next_release = 0;  // no earlier release can include it
  std::uint32_t serial = 0;        // counts the stamps of its History
  std::uint32_t place = 0;
  std::uint8_t warp = 0;
  AccessKind kind = AccessKind::kLoad;
  Strength strength = Strength::kPlain;
  Scope scope = Scope::kGrid;
  Trait trait = Trait::kNone;
  std::uint16_t lock = 0;  // a hash of the one that it holds, or 0
};

}  // namespace warpsim
