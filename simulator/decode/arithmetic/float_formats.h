// Floating-point formats as a GPU has them: rounding, NaNs, subnormals and the 16-bit types.
#pragma once

#include <cfenv>
#include <cmath>
#include <cstdint>
#include <limits>

#include "decode/lanes.h"
#include "ptx/module.h"

namespace warpsim {

// In the order .rn, .rz, .rm, .rp, .rna.
enum class Rounding : std::uint8_t { kNearest, kZero, kDown, kUp, kNearestAway };

// Makes the host round so, while it lives. The arithmetic must read its operands from memory and
// write its results there within that time, or the compiler may move it out.
class RoundingScope {
 public:
  explicit RoundingScope(Rounding rounding) : changed_(rounding != Rounding::kNearest) {
    if (rounding == Rounding::kZero) std::fesetround(FE_TOWARDZERO);
    if (rounding == Rounding::kDown) std::fesetround(FE_DOWNWARD);
    if (rounding == Rounding::kUp) std::fesetround(FE_UPWARD);
  }
  RoundingScope(const RoundingScope&) = delete;
  RoundingScope& operator=(const RoundingScope&) = delete;
  ~RoundingScope() {
    if (changed_) std::fesetround(FE_TONEAREST);
  }

 private:
  bool changed_;
};

// The bits of a floating-point `type` for magnitude × 2^exponent, or for a double. A NaN comes out
// with every bit set but the sign.
std::uint64_t encode_float(ptx::Type type, bool negative, std::uint64_t magnitude, int exponent,
                           Rounding rounding);
std::uint64_t encode_float(ptx::Type type, double value, Rounding rounding);

// A GPU's fp32 arithmetic gives this one NaN. Its fp64 arithmetic keeps payloads, as the host does.
inline float canonical(float value) {
  return std::isnan(value) ? bit_cast<float>(0x7FFFFFFFU) : value;
}
inline double canonical(double value) { return value; }

// .ftz: a subnormal becomes a zero of its sign.
template <class T>
T flushed(T value, bool flush = true) {
  const T least = flush ? std::numeric_limits<T>::min() : 0;
  return std::fabs(value) < least ? std::copysign(T{0}, value) : value;
}

// .sat: into [0, 1], with NaN as 0.
template <class T>
T saturated(T value) {
  const T positive = value > 0 ? value : 0;
  return positive < 1 ? positive : 1;
}

// The two 16-bit formats. Their conversions round to nearest, and have no branches.
struct Half {
  static constexpr std::uint32_t kExponentMask = 0x7C00;

  static float widen(std::uint32_t bits) {
    const std::uint32_t magnitude = bits & 0x7FFF;
    const std::uint32_t rebias = magnitude >= kExponentMask ? 224U << 23 : 112U << 23;
    const float subnormal = static_cast<float>(static_cast<std::int32_t>(magnitude)) * 0x1p-24F;
    const std::uint32_t wide =
        magnitude < 0x400 ? bit_cast<std::uint32_t>(subnormal) : (magnitude << 13) + rebias;
    return bit_cast<float>(wide | ((bits & 0x8000) << 16));
  }

  static std::uint32_t narrow(float value) {
    const std::uint32_t magnitude = bit_cast<std::uint32_t>(value) & 0x7FFFFFFF;
    // A float near 0.5 has the spacing of a subnormal half, so the addition does the rounding.
    const std::uint32_t subnormal = bit_cast<std::uint32_t>(std::fabs(value) + 0.5F) - 0x3F000000;
    const std::uint32_t normal = (magnitude - (112U << 23) + 0xFFF + ((magnitude >> 13) & 1)) >> 13;
    const std::uint32_t bounded = normal < kExponentMask ? normal : kExponentMask;
    const std::uint32_t sign = (bit_cast<std::uint32_t>(value) >> 16) & 0x8000;
    const std::uint32_t number = sign | (magnitude < (113U << 23) ? subnormal : bounded);
    return std::isnan(value) ? 0x7FFF : number;
  }
};

struct Bfloat {
  static constexpr std::uint32_t kExponentMask = 0x7F80;

  static float widen(std::uint32_t bits) { return bit_cast<float>(bits << 16); }

  static std::uint32_t narrow(float value) {
    const auto bits = bit_cast<std::uint32_t>(value);
    return std::isnan(value) ? 0x7FFF : (bits + 0x7FFF + ((bits >> 16) & 1)) >> 16;
  }
};

// .ftz on the bits of a 16-bit Format.
template <class Format>
std::uint32_t flushed_bits(std::uint32_t bits, bool flush) {
  const std::uint32_t kept = flush ? 0x8000 : 0xFFFF;
  return (bits & Format::kExponentMask) == 0 ? bits & kept : bits;
}

inline bool is_packed(ptx::Type type) {
  return type == ptx::Type::kF16x2 || type == ptx::Type::kBf16x2;
}

// The value of any floating-point type's bits; of the low half for a packed type. `flush` is .ftz.
double decode_float_bits(ptx::Type type, std::uint64_t bits, bool flush = false);

}  // namespace warpsim
