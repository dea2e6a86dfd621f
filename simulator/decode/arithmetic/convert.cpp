// PTX ISA, "cvt" and "cvt.pack". The casts of C++ have handlers of their own; one general
// conversion serves the rest.
#include <algorithm>
#include <cmath>
#include <cstdint>
#include <limits>

#include "decode/arithmetic/float_formats.h"
#include "decode/arithmetic/forms.h"

namespace warpsim::arithmetic {
namespace {

using std::uint16_t;
using std::uint32_t;
using std::uint64_t;

struct Options {
  Type to, from;
  Rounding rounding;
  bool integral : 1;  // .rni and its kin
  bool flush : 1;
  bool saturate : 1;
  bool relu : 1;
  bool finite : 1;  // .satfinite
};

template <class T>
T round_to_integral(T value, Rounding rounding) {
  const T directed = rounding == Rounding::kDown ? std::floor(value) : std::ceil(value);
  const T symmetric = rounding == Rounding::kZero ? std::trunc(value) : std::nearbyint(value);
  return rounding >= Rounding::kDown ? directed : symmetric;
}

// What a NaN becomes: zero, but for the top bit when either type has 64 bits.
constexpr uint64_t integer_for_nan(unsigned to_bits, unsigned from_bits) {
  return to_bits == 64 || from_bits == 64 ? uint64_t{1} << (to_bits - 1) : 0;
}

template <class To>
struct Cast {
  template <class From>
  static To of(From a) {
    return static_cast<To>(a);
  }
};

template <class From>
struct Truncate {
  template <class To>
  static To of(From a) {
    using Limits = std::numeric_limits<To>;
    constexpr From kPastMost = 2 * static_cast<From>(To{1} << (Limits::digits - 1));
    const From floored =
        a > static_cast<From>(Limits::min()) ? a : static_cast<From>(Limits::min());
    const auto inside = static_cast<To>(floored < kPastMost ? floored : 0);
    const To number = a >= kPastMost ? Limits::max() : inside;
    return std::isnan(a) ? static_cast<To>(integer_for_nan(kBits<To>, kBits<From>)) : number;
  }
};

template <Rounding kRounding>
struct RoundToIntegral {
  template <class T>
  static T of(T a) {
    return canonical(round_to_integral(a, kRounding));
  }
};

template <class Format>
float widen(uint32_t bits) {
  return canonical(Format::widen(bits));
}

template <class Format>
uint32_t narrow_pair(float upper, float lower) {
  return (Format::narrow(upper) << 16) | Format::narrow(lower);
}

template <class To>
constexpr auto kCastFromInteger =
    handler_by_size_and_sign<Cast<To>, std::uint8_t, uint16_t, uint32_t, uint64_t>;

Handler cast_from_integer(Type to, Type from) {
  switch (to) {
    case Type::kU16:
      return kCastFromInteger<uint16_t>(from);
    case Type::kS16:
      return kCastFromInteger<std::int16_t>(from);
    case Type::kU32:
    case Type::kS32:
      return kCastFromInteger<uint32_t>(from);
    case Type::kU64:
    case Type::kS64:
      return kCastFromInteger<uint64_t>(from);
    case Type::kF32:
      return kCastFromInteger<float>(from);
    case Type::kF64:
      return kCastFromInteger<double>(from);
    default:
      return nullptr;
  }
}

Handler cast_between_floats(Type to, Type from) {
  if (from == Type::kF32) {
    if (to == Type::kF64) return kLanewise<Cast<double>::of<float>>;
    if (to == Type::kF16) return kLanewise<Half::narrow>;
    if (to == Type::kBf16) return kLanewise<Bfloat::narrow>;
    if (to == Type::kF16x2) return kLanewise<narrow_pair<Half>>;
    if (to == Type::kBf16x2) return kLanewise<narrow_pair<Bfloat>>;
  } else if (to == Type::kF32) {
    if (from == Type::kF64) return kLanewise<Cast<float>::of<double>>;
    if (from == Type::kF16) return kLanewise<widen<Half>>;
    if (from == Type::kBf16) return kLanewise<Bfloat::widen>;
  }
  return nullptr;
}

Handler truncation(Type to, Type from) {
  if (from == Type::kF32) return handler_by_size_and_sign<Truncate<float>, uint32_t, uint64_t>(to);
  if (from == Type::kF64) return handler_by_size_and_sign<Truncate<double>, uint32_t, uint64_t>(to);
  return nullptr;
}

Handler adjustment(const Options& options) {
  const Type type = options.to;
  if (!options.integral) {
    return options.saturate && !options.flush && type == Type::kF32 ? kLanewise<saturated<float>>
                                                                    : nullptr;
  }
  if (options.saturate || options.flush) return nullptr;
  switch (options.rounding) {
    case Rounding::kZero:
      return handler_by_size<RoundToIntegral<Rounding::kZero>, float, double>(type);
    case Rounding::kDown:
      return handler_by_size<RoundToIntegral<Rounding::kDown>, float, double>(type);
    case Rounding::kUp:
      return handler_by_size<RoundToIntegral<Rounding::kUp>, float, double>(type);
    default:
      return handler_by_size<RoundToIntegral<Rounding::kNearest>, float, double>(type);
  }
}

// Null where only the general conversion will do.
Handler common_handler(const Options& options) {
  const Type to = options.to;
  const Type from = options.from;
  if (options.relu || options.finite) return nullptr;
  if (to == from && (to == Type::kF32 || to == Type::kF64)) return adjustment(options);
  if (ptx::is_float(from) && !ptx::is_float(to)) {
    return options.rounding == Rounding::kZero ? truncation(to, from) : nullptr;
  }
  if (options.rounding != Rounding::kNearest || options.flush || options.saturate) return nullptr;
  return ptx::is_float(from) ? cast_between_floats(to, from) : cast_from_integer(to, from);
}

// The result is extended as its type says, since its register may be wider.
uint64_t finish_integer(__int128_t value, Type to, bool clamp) {
  const unsigned bits = 8 * ptx::size_of(to);
  if (clamp) value = saturate(value, bits, ptx::is_signed(to));
  return extend(static_cast<uint64_t>(value), bits, ptx::is_signed(to));
}

uint64_t from_integer(uint64_t bits, const Options& options) {
  const bool is_signed = ptx::is_signed(options.from);
  const std::int64_t extended = extend(bits, 8 * ptx::size_of(options.from), is_signed);
  __int128_t value = is_signed ? __int128_t{extended} : static_cast<uint64_t>(extended);
  if (!ptx::is_float(options.to)) return finish_integer(value, options.to, options.saturate);
  if (options.saturate) value = saturate(value, 1, false);
  return encode_float(options.to, value < 0, static_cast<uint64_t>(value < 0 ? -value : value), 0,
                      options.rounding);
}

uint64_t float_to_integer(double value, const Options& options) {
  if (std::isnan(value)) {
    const unsigned to_bits = 8 * ptx::size_of(options.to);
    return finish_integer(integer_for_nan(to_bits, 8 * ptx::size_of(options.from)), options.to,
                          false);
  }
  return finish_integer(static_cast<__int128_t>(std::clamp(value, -0x1p64, 0x1p64)), options.to,
                        true);
}

uint64_t float_to_float(double value, const Options& options) {
  const Type to = options.to;
  if (options.saturate) value = saturated(value);
  if (options.relu && value <= 0) value = 0;
  if (options.finite && !std::isnan(value)) {
    const double most = decode_float_bits(to, encode_float(to, 0x1p1000, Rounding::kZero));
    value = std::clamp(value, -most, most);
  }
  if (to == Type::kF64) return bit_cast<uint64_t>(value);
  if (std::isnan(value) && options.from == Type::kF64) {  // it keeps the top of its payload
    const auto nan = bit_cast<uint32_t>(static_cast<float>(value));
    if (to == Type::kF32) return nan;
    if (to == Type::kF16) return ((nan >> 16) & 0x8000) | ((nan >> 13) & 0x7FFF);
  }
  if (to != Type::kF32) return encode_float(to, value, options.rounding);
  const auto bits = static_cast<uint32_t>(encode_float(to, value, options.rounding));
  return bit_cast<uint32_t>(flushed(bit_cast<float>(bits), options.flush));
}

uint64_t convert_any(uint64_t bits, Mode mode) {
  const auto options = options_of<Options>(mode);
  if (!ptx::is_float(options.from)) return from_integer(bits, options);
  // An H100 ignores .ftz on the way to fp16. Elsewhere .ftz is arithmetic, which has only one NaN.
  if (options.flush && options.from == Type::kF32 && options.to != Type::kF16) {
    bits = bit_cast<uint32_t>(canonical(flushed(bit_cast<float>(static_cast<uint32_t>(bits)))));
  }
  double value = decode_float_bits(options.from, bits);
  if (options.integral) value = round_to_integral(value, options.rounding);
  return ptx::is_float(options.to) ? float_to_float(value, options)
                                   : float_to_integer(value, options);
}

template <class To, class From>
To convert(From bits, Mode mode) {
  return static_cast<To>(convert_any(bits, mode));
}

uint32_t convert_pair(uint32_t upper, uint32_t lower, Mode mode) {
  return static_cast<uint32_t>((convert_any(upper, mode) << 16) | convert_any(lower, mode));
}

Handler general_handler(Type to, Type from) {
  if (is_packed(to)) return kLanewise<convert_pair>;
  const bool wide_result = ptx::size_of(to) == 8;
  if (ptx::size_of(from) == 8) {
    return wide_result ? kLanewise<convert<uint64_t, uint64_t>>
                       : kLanewise<convert<uint32_t, uint64_t>>;
  }
  return wide_result ? kLanewise<convert<uint64_t, uint32_t>>
                     : kLanewise<convert<uint32_t, uint32_t>>;
}

struct PackOptions {
  std::uint8_t bits;
  bool is_signed;
};

// a and b go in at the bottom, and push c up.
uint32_t pack(std::int32_t a, std::int32_t b, uint32_t c, Mode mode) {
  const auto options = options_of<PackOptions>(mode);
  uint64_t packed = c;
  for (const std::int32_t value : {a, b}) {
    const auto field = static_cast<uint64_t>(saturate(value, options.bits, options.is_signed));
    packed = (packed << options.bits) | (field & low_bits(options.bits));
  }
  return static_cast<uint32_t>(packed);
}

void decode_pack(Decoder& decoder) {
  const auto type = decoder.take_one_of({"u2", "s2", "u4", "s4", "u8", "s8", "u16", "s16"});
  if (!type || !decoder.take("sat") || !decoder.take("s32")) decoder.unsupported();
  set_options(decoder, PackOptions{static_cast<std::uint8_t>(2U << (*type / 2)), *type % 2 == 1});
  decoder.instruction().role = Role::kMerge;
  const bool has_rest = decoder.take("b32");
  bind_uniform(decoder, kLanewise<pack>, Type::kB32, has_rest ? 3 : 2);
  if (!has_rest) decoder.literal(0, Type::kB32);
}

Options take_options(Decoder& decoder) {
  Options options{};
  options.to = decoder.take_type();
  options.from = decoder.take_type();
  auto rounding = decoder.take_one_of({"rni", "rzi", "rmi", "rpi"});
  options.integral = rounding.has_value();
  if (!rounding) rounding = decoder.take_one_of({"rn", "rz", "rm", "rp", "rna"});
  options.rounding = static_cast<Rounding>(rounding.value_or(0));
  options.flush = decoder.take("ftz");
  options.saturate = decoder.take("sat");
  options.relu = decoder.take("relu");
  options.finite = decoder.take("satfinite");
  return options;
}

void decode_cvt(Decoder& decoder) {
  if (decoder.take("pack")) return decode_pack(decoder);
  if (const auto fp8 = decoder.take_one_of({"e5m2x2", "e4m3x2"}))
    return decode_fp8(decoder, 2 + *fp8);
  const Options options = take_options(decoder);
  require(decoder,
          options.to >= Type::kU8 && options.from >= Type::kU8 && !is_packed(options.from));
  set_options(decoder, options);
  Handler run = common_handler(options);
  if (run == nullptr) run = general_handler(options.to, options.from);
  if (!is_packed(options.to)) return bind(decoder, run, options.to, {options.from});
  require(decoder, options.from == Type::kF32);
  decoder.instruction().role = Role::kMerge;
  bind(decoder, run, options.to, {options.from, options.from});
}

}  // namespace

void add_conversions(OpcodeTable& table) { table["cvt"] = decode_cvt; }

}  // namespace warpsim::arithmetic
