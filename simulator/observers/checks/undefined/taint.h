// Which lanes of a register hold an undefined value.
#pragma once

#include <cstdint>

#include "decode/lanes.h"

namespace warpsim {

// An index into Origins, or one of the first three of these.
using OriginId = std::uint16_t;
constexpr OriginId kDefined = 0;
constexpr OriginId kNeverWritten = 1;   // memory that has not been read either
constexpr OriginId kNeverAssigned = 2;  // likewise a register
constexpr OriginId kFirstOrigin = 3;

struct Taint {
  explicit operator bool() const { return lanes != 0; }

  [[nodiscard]] Taint in(LaneMask mask) const { return {lanes & mask, origin}; }

  // Of two origins, the first is kept.
  Taint& operator|=(Taint other) {
    if (lanes == 0) origin = other.origin;
    lanes |= other.lanes;
    return *this;
  }

  LaneMask lanes = 0;
  OriginId origin = kDefined;
};

}  // namespace warpsim
