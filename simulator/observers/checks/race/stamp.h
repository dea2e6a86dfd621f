// Who made an access, and when: all that is needed to tell whether it comes before another.
#pragma once

#include <cstdint>

#include "machine/memory/allocation.h"

namespace warpsim {

// How far an access says that it expects other threads at the same address.
enum class Strength : std::uint8_t {
  kPlain,
  kVolatile,  // a volatile load of data
  kHint,      // a volatile load that steers the thread
  kStrong,    // an atomic, a poll, or a store that is not plain
};

// One warp's accesses at one place, between two of its synchronisations.
struct Stamp {
  bool operator==(const Stamp& other) const {
    return place == other.place && warp == other.warp && time == other.time &&
           block == other.block && epoch == other.epoch && kind == other.kind &&
           strength == other.strength;
  }

  std::uint32_t block = 0;
  std::uint32_t epoch = 0;         // the block's count of barriers
  std::uint32_t time = 0;          // the warp's count of its own synchronisations
  std::uint32_t next_release = 0;  // no earlier release can include it
  std::uint32_t place = 0;
  std::uint8_t warp = 0;
  AccessKind kind = AccessKind::kLoad;
  Strength strength = Strength::kPlain;
  bool block_scope = false;
};

}  // namespace warpsim
