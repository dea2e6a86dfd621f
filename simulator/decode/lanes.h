// A warp's registers: every one is a vector of 32 lanes.
#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <cstring>
#include <type_traits>

namespace warpsim {

constexpr unsigned kWarpSize = 32;

using LaneMask = std::uint32_t;
constexpr LaneMask kAllLanes = ~LaneMask{0};

template <class T>
using Lanes = std::array<T, kWarpSize>;

constexpr LaneMask lane_bit(unsigned lane) { return LaneMask{1} << lane; }
constexpr bool has_lane(LaneMask mask, unsigned lane) { return ((mask >> lane) & 1U) != 0; }
constexpr unsigned first_lane(LaneMask mask) { return __builtin_ctz(mask); }
constexpr unsigned lane_count(LaneMask mask) { return __builtin_popcount(mask); }

// for (unsigned lane : EachLane(mask))
class EachLane {
 public:
  explicit EachLane(LaneMask mask) : rest_(mask) {}
  [[nodiscard]] EachLane begin() const { return *this; }
  [[nodiscard]] static EachLane end() { return EachLane(0); }
  bool operator!=(EachLane other) const { return rest_ != other.rest_; }
  unsigned operator*() const { return first_lane(rest_); }
  void operator++() { rest_ &= rest_ - 1; }

 private:
  LaneMask rest_;
};

// Each lane's own bit. Loops that test a mask through this table compile to vector code.
inline constexpr Lanes<LaneMask> kLaneBits = [] {
  Lanes<LaneMask> bits{};
  for (unsigned lane = 0; lane < kWarpSize; ++lane) bits[lane] = lane_bit(lane);
  return bits;
}();

template <class To, class From>
To bit_cast(const From& from) {
  static_assert(sizeof(To) == sizeof(From));
  To to;
  std::memcpy(&to, &from, sizeof to);
  return to;
}

// What a lane of a register holds for a value of type T. Predicates (0 or 1) and values of 8 and
// 16 bits take 32: a writer extends them as their type says, and a reader truncates.
template <class T>
using Stored = std::conditional_t<(sizeof(T) < 4), std::uint32_t, T>;

// Where a register lies in a frame. A 64-bit register takes two slots. Literals are registers too.
using Slot = std::uint32_t;

struct alignas(64) SlotStorage {
  Lanes<std::uint32_t> lanes;
};

// A view of one frame. The simulator is built with -fno-strict-aliasing for its sake.
class Registers {
 public:
  explicit Registers(SlotStorage* slots) : slots_(slots) {}

  template <class T>
  [[nodiscard]] Lanes<Stored<T>>& at(Slot slot) const {
    return *reinterpret_cast<Lanes<Stored<T>>*>(slots_ + slot);
  }

  template <class T>
  void write(Slot slot, const Lanes<Stored<T>>& values, LaneMask mask) const {
    Lanes<Stored<T>>& target = at<T>(slot);
    if (mask != kAllLanes) return blend(target, values, mask);
#pragma GCC unroll 8
    for (unsigned lane = 0; lane < kWarpSize; ++lane) target[lane] = values[lane];
  }

  // The lanes in which a predicate is true.
  [[nodiscard]] LaneMask true_lanes(Slot slot) const {
    const Lanes<std::uint32_t>& values = at<bool>(slot);
    LaneMask mask = 0;
    for (unsigned lane = 0; lane < kWarpSize; ++lane) mask |= kLaneBits[lane] & (0U - values[lane]);
    return mask;
  }

 private:
  template <class T>
  [[gnu::noinline]] static void blend(Lanes<T>& target, const Lanes<T>& values, LaneMask mask) {
    for (unsigned lane = 0; lane < kWarpSize; ++lane) {
      const T fresh = values[lane];
      const T old = target[lane];
      target[lane] = (mask & kLaneBits[lane]) != 0 ? fresh : old;
    }
  }

  SlotStorage* slots_;
};

}  // namespace warpsim
