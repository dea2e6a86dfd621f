// PTX ISA, "cvt": compute capability 8.9's pairs of 8-bit floats. Instruction::mode is their number
// of fraction bits: 3 for e4m3, 2 for e5m2.
#include <algorithm>
#include <cmath>
#include <cstdint>

#include "decode/arithmetic/float_formats.h"
#include "decode/arithmetic/forms.h"

namespace warpsim::arithmetic {
namespace {

using std::uint32_t;

constexpr uint32_t kFp8Nan = 0x7F;

// The exponent of a subnormal's last place.
int least_fp8_exponent(int fraction_bits) { return fraction_bits == 3 ? -9 : -16; }

uint32_t to_fp8(float value, int fraction_bits) {
  if (std::isnan(value)) return kFp8Nan;
  const float magnitude = std::min(std::fabs(value), fraction_bits == 3 ? 448.0F : 57344.0F);
  const int least = least_fp8_exponent(fraction_bits);
  const int last_place = std::max(std::ilogb(magnitude), least + fraction_bits) - fraction_bits;
  // The leading one carries into the exponent field.
  const auto digits = static_cast<uint32_t>(std::nearbyint(std::ldexp(magnitude, -last_place)));
  return (std::signbit(value) ? 0x80 : 0) | (((last_place - least) << fraction_bits) + digits);
}

uint32_t fp8_to_half(uint32_t byte, int fraction_bits) {
  // e5m2 is the upper half of an fp16. e4m3 has no infinity, and its bias is 8 less than fp16's.
  if (fraction_bits == 2) return Half::narrow(Half::widen(byte << 8));
  if ((byte & kFp8Nan) == kFp8Nan) return Half::narrow(NAN);
  return Half::narrow(Half::widen(((byte & 0x80) << 8) | ((byte & 0x7F) << 7)) * 256);
}

uint32_t floats_to_fp8(float upper, float lower, Mode mode) {
  const auto fraction_bits = static_cast<int>(mode.bits);
  return (to_fp8(upper, fraction_bits) << 8) | to_fp8(lower, fraction_bits);
}

uint32_t halves_to_fp8(uint32_t pair, Mode mode) {
  return floats_to_fp8(Half::widen(pair >> 16), Half::widen(pair), mode);
}

uint32_t fp8_to_halves(uint32_t pair, Mode mode) {
  const auto fraction_bits = static_cast<int>(mode.bits);
  return (fp8_to_half((pair >> 8) & 0xFF, fraction_bits) << 16) |
         fp8_to_half(pair & 0xFF, fraction_bits);
}

}  // namespace

void decode_fp8(Decoder& decoder, unsigned fraction_bits) {
  decoder.instruction().mode = fraction_bits;
  require(decoder, decoder.take("rn"));
  const bool narrows = decoder.take("satfinite");
  if (narrows && decoder.take("f32")) {
    decoder.instruction().role = Role::kMerge;
    return bind(decoder, kLanewise<floats_to_fp8>, Type::kB16, {Type::kF32, Type::kF32});
  }
  require(decoder, decoder.take("f16x2"));
  bind_uniform(decoder, narrows ? kLanewise<halves_to_fp8> : kLanewise<fp8_to_halves>, Type::kB32,
               1);
}

}  // namespace warpsim::arithmetic
