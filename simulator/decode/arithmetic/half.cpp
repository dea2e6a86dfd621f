// PTX ISA, "Half Precision Floating-Point Instructions": fp16 and bf16, alone and in pairs.
//
// Each computes a float that rounds to 16 bits as the exact result would.
#include <cmath>
#include <cstdint>

#include "decode/arithmetic/extremes.h"
#include "decode/arithmetic/float_formats.h"
#include "decode/arithmetic/forms.h"

namespace warpsim::arithmetic {
namespace {

using std::uint32_t;

struct Options {
  bool flush, saturate, relu;
  bool keep_nan;  // .NaN
};

// A float has more than twice the digits, so rounding these twice does no harm.
float sum(float a, float b) { return a + b; }
float difference(float a, float b) { return a - b; }

// Rounds to odd: the last bit records that something was lost, which breaks a false tie later.
float fused(float a, float b, float c) {
  const double product = static_cast<double>(a) * b;
  const double total = product + c;
  const double from_c = total - product;
  const double lost = (product - (total - from_c)) + (c - from_c);
  const auto nearest = static_cast<float>(total);
  const double rest = (total - nearest) + lost;
  if (rest == 0 || !std::isfinite(nearest)) return nearest;
  const uint32_t overshoot = std::signbit(rest) != std::signbit(nearest) ? 1 : 0;
  return bit_cast<float>((bit_cast<uint32_t>(nearest) - overshoot) | 1);
}

float product(float a, float b) { return fused(a, b, -0.0F); }
float absolute(float a) { return std::fabs(a); }
float negative(float a) { return -a; }
float power(float a) { return std::exp2(a); }
float hyperbolic_tangent(float a) { return std::tanh(a); }

template <class Format, auto Operation, class Signature = std::decay_t<decltype(Operation)>>
struct Forms;

template <class Format, auto Operation, class... Floats>
struct Forms<Format, Operation, float (*)(Floats...)> {
  template <class>
  using Word = uint32_t;

  static constexpr uint32_t kLeastNormal = Format::kExponentMask & -Format::kExponentMask;

  [[gnu::noinline]] static uint32_t single(Word<Floats>... bits, Mode mode) {
    const auto options = options_of<Options>(mode);
    float result = Operation(Format::widen(flushed_bits<Format>(bits, options.flush))...);
    if (options.keep_nan && (std::isnan(Format::widen(bits)) || ...)) result = NAN;
    if (options.saturate) result = saturated(result);
    if (options.relu && result <= 0) result = 0;
    // As in fp32, .ftz also flushes some results that would round up to the least normal number.
    const bool tiny = options.flush && (Format::narrow(2 * result) & 0x7FFF) < 2 * kLeastNormal;
    return Format::narrow(result) & (tiny ? 0x8000 : 0xFFFF);
  }

  static uint32_t pair(Word<Floats>... bits, Mode mode) {
    return single(bits..., mode) | (single((bits >> 16)..., mode) << 16);
  }

  static void bind(Decoder& decoder, Type type, unsigned flops) {
    decoder.instruction().flops = is_packed(type) ? 2 * flops : flops;
    bind_uniform(decoder, is_packed(type) ? kLanewise<pair> : kLanewise<single>, type,
                 sizeof...(Floats));
  }
};

template <class Format>
void bind_operation(Decoder& decoder, Type type) {
  const std::string& opcode = decoder.opcode();
  if (opcode == "add") return Forms<Format, sum>::bind(decoder, type, 1);
  if (opcode == "sub") return Forms<Format, difference>::bind(decoder, type, 1);
  if (opcode == "mul") return Forms<Format, product>::bind(decoder, type, 1);
  if (opcode == "fma") return Forms<Format, fused>::bind(decoder, type, 2);
  if (opcode == "abs") return Forms<Format, absolute>::bind(decoder, type, 0);
  if (opcode == "neg") return Forms<Format, negative>::bind(decoder, type, 0);
  if (opcode == "min") return Forms<Format, extreme<false, float>>::bind(decoder, type, 0);
  if (opcode == "max") return Forms<Format, extreme<true, float>>::bind(decoder, type, 0);
  require(decoder, decoder.take("approx"));
  if (opcode == "ex2") return Forms<Format, power>::bind(decoder, type, 1);
  require(decoder, opcode == "tanh");
  Forms<Format, hyperbolic_tangent>::bind(decoder, type, 1);
}

}  // namespace

void decode_half(Decoder& decoder, Type type) {
  decoder.take("rn");
  decoder.instruction().precision = Precision::kHalf;
  set_options(decoder, Options{decoder.take("ftz"), decoder.take("sat"), decoder.take("relu"),
                               decoder.take("NaN")});
  if (type == Type::kF16 || type == Type::kF16x2) return bind_operation<Half>(decoder, type);
  require(decoder, type != Type::kTf32);
  bind_operation<Bfloat>(decoder, type);
}

}  // namespace warpsim::arithmetic
