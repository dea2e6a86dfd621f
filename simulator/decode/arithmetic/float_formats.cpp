#include "decode/arithmetic/float_formats.h"

#include <algorithm>

namespace warpsim {
namespace {

using ptx::Type;
using std::uint64_t;

struct Format {
  int exponent_bits, fraction_bits;
  int padding = 0;  // unused low bits

  [[nodiscard]] uint64_t sign() const { return uint64_t{1} << (exponent_bits + fraction_bits); }
  [[nodiscard]] uint64_t infinity() const { return sign() - (uint64_t{1} << fraction_bits); }
  // The exponent of a subnormal's last place.
  [[nodiscard]] int least_exponent() const {
    return 2 - (1 << (exponent_bits - 1)) - fraction_bits;
  }
};

Format format_of(Type type) {
  switch (type) {
    case Type::kF16:
    case Type::kF16x2:
      return {5, 10};
    case Type::kBf16:
    case Type::kBf16x2:
      return {8, 7};
    case Type::kTf32:
      return {8, 10, 13};
    case Type::kF32:
      return {8, 23};
    default:
      return {11, 52};
  }
}

bool rounds_inward(Rounding rounding, bool negative) {
  return rounding == Rounding::kZero || rounding == (negative ? Rounding::kUp : Rounding::kDown);
}

// magnitude / 2^shift, rounded.
uint64_t shift_rounding(uint64_t magnitude, int shift, Rounding rounding, bool negative) {
  if (shift <= 0) return magnitude << -shift;
  const __uint128_t unit = __uint128_t{1} << std::min(shift, 66);
  const uint64_t kept = shift < 64 ? magnitude >> shift : 0;
  const __uint128_t rest = magnitude & (unit - 1);
  bool outward = rest != 0 && !rounds_inward(rounding, negative);
  if (rounding == Rounding::kNearest) outward = 2 * rest + kept % 2 > unit;
  if (rounding == Rounding::kNearestAway) outward = 2 * rest >= unit;
  return outward ? kept + 1 : kept;
}

}  // namespace

uint64_t encode_float(Type type, bool negative, uint64_t magnitude, int exponent,
                      Rounding rounding) {
  const Format format = format_of(type);
  uint64_t bits = 0;
  if (magnitude != 0) {
    const int top = exponent + 63 - __builtin_clzll(magnitude);
    const int last_place = std::max(top - format.fraction_bits, format.least_exponent());
    // The leading one carries into the exponent field, as does a fraction that rounds up to 2.
    bits = (static_cast<uint64_t>(last_place - format.least_exponent()) << format.fraction_bits) +
           shift_rounding(magnitude, last_place - exponent, rounding, negative);
    bits = std::min(bits, format.infinity() - (rounds_inward(rounding, negative) ? 1 : 0));
  }
  return (negative ? bits | format.sign() : bits) << format.padding;
}

uint64_t encode_float(Type type, double value, Rounding rounding) {
  const Format format = format_of(type);
  const bool negative = std::signbit(value);
  if (std::isnan(value)) return (format.sign() - 1) << format.padding;
  if (std::isinf(value))
    return (format.infinity() | (negative ? format.sign() : 0)) << format.padding;
  const auto bits = bit_cast<uint64_t>(std::fabs(value));
  const int field = std::max(static_cast<int>(bits >> 52), 1);
  const uint64_t magnitude = bits - (static_cast<uint64_t>(field - 1) << 52);
  return encode_float(type, negative, magnitude, field - 1075, rounding);
}

double decode_float_bits(Type type, uint64_t bits, bool flush) {
  const auto word = static_cast<std::uint32_t>(bits);
  switch (type) {
    case Type::kF16:
    case Type::kF16x2:
      return Half::widen(flushed_bits<Half>(word, flush));
    case Type::kBf16:
    case Type::kBf16x2:
      return Bfloat::widen(flushed_bits<Bfloat>(word, flush));
    case Type::kTf32:
      return bit_cast<float>(word & 0xFFFFE000);
    case Type::kF32:
      return flushed(bit_cast<float>(word), flush);
    default:
      return bit_cast<double>(bits);
  }
}

}  // namespace warpsim
