// PTX ISA, "Integer Arithmetic Instructions", but for those on bit fields.
#include <cstdint>

#include "decode/arithmetic/arithmetic.h"
#include "decode/arithmetic/forms.h"

namespace warpsim::arithmetic {
namespace {

using std::int32_t;
using std::int64_t;
using std::uint16_t;
using std::uint32_t;

struct Add {
  template <class T>
  static T of(T a, T b) {
    return static_cast<T>(Wrapping<T>(a) + Wrapping<T>(b));
  }
};

struct Subtract {
  template <class T>
  static T of(T a, T b) {
    return static_cast<T>(Wrapping<T>(a) - Wrapping<T>(b));
  }
};

struct Negate {
  template <class T>
  static T of(T a) {
    return Subtract::of<T>(0, a);
  }
};

struct Absolute {
  template <class T>
  static T of(T a) {
    return a < 0 ? Negate::of(a) : a;
  }
};

struct Minimum {
  template <class T>
  static T of(T a, T b) {
    return b < a ? b : a;
  }
};

struct Maximum {
  template <class T>
  static T of(T a, T b) {
    return a < b ? b : a;
  }
};

struct MultiplyLow {
  template <class T>
  static T of(T a, T b) {
    return static_cast<T>(Wrapping<T>(a) * Wrapping<T>(b));
  }
};

struct MultiplyWide {
  template <class T>
  static Wide<T> of(T a, T b) {
    return static_cast<Wide<T>>(a) * b;
  }
};

struct MultiplyHigh {
  template <class T>
  static T of(T a, T b) {
    return static_cast<T>(MultiplyWide::of(a, b) >> kBits<T>);
  }
};

// The 48-bit product of the low 24 bits, from bit kShift on.
template <unsigned kShift>
struct Multiply24 {
  template <class T>
  static T of(T a, T b) {
    constexpr bool kSigned = std::is_signed_v<T>;
    return static_cast<T>((extend(a, 24, kSigned) * extend(b, 24, kSigned)) >> kShift);
  }
};

template <class Multiply>
struct MultiplyAdd {
  template <class T>
  static auto of(T a, T b, decltype(Multiply::of(a, b)) c) -> decltype(c) {
    return Add::of(Multiply::of(a, b), c);
  }
};

int32_t add_saturated(int32_t a, int32_t b) {
  return static_cast<int32_t>(saturate(int64_t{a} + b, 32, true));
}

int32_t subtract_saturated(int32_t a, int32_t b) {
  return static_cast<int32_t>(saturate(int64_t{a} - b, 32, true));
}

template <class Multiply>
int32_t multiply_add_saturated(int32_t a, int32_t b, int32_t c) {
  return add_saturated(Multiply::of(a, b), c);
}

// The ISA leaves division by zero to the machine. A GPU sets every bit, and traps on nothing.
struct Divide {
  template <class T>
  static T of(T a, T b) {
    if (b == 0) return static_cast<T>(-1);
    if (std::is_signed_v<T> && b == static_cast<T>(-1)) return Negate::of(a);
    return static_cast<T>(a / b);
  }
};

struct Remainder {
  template <class T>
  static T of(T a, T b) {
    if (b == 0) return static_cast<T>(-1);
    return Subtract::of(a, MultiplyLow::of(Divide::of(a, b), b));
  }
};

struct SumOfDifference {
  template <class T>
  static T of(T a, T b, T c) {
    return Add::of(c, Subtract::of(Maximum::of(a, b), Minimum::of(a, b)));
  }
};

struct DotOptions {
  std::uint8_t terms;
  std::uint8_t first_byte;  // of b
  bool a_signed, b_signed;
};

uint32_t dot_product(uint32_t a, uint32_t b, uint32_t sum, Mode mode) {
  const auto options = options_of<DotOptions>(mode);
  const unsigned a_bits = 32 / options.terms;
  for (unsigned i = 0; i < options.terms; ++i) {
    sum += static_cast<uint32_t>(extend(a >> (a_bits * i), a_bits, options.a_signed) *
                                 extend(b >> (8 * (options.first_byte + i)), 8, options.b_signed));
  }
  return sum;
}

bool take_saturation(Decoder& decoder, Type type) {
  return type == Type::kS32 && decoder.take("sat");
}

void decode_wide_multiply(Decoder& decoder, Type type, bool adds) {
  const Type narrow_result = ptx::is_signed(type) ? Type::kS32 : Type::kU32;
  const Type wide = ptx::size_of(type) == 4 ? Type::kB64 : narrow_result;
  if (adds) {
    bind(decoder, handler_by_size_and_sign<MultiplyAdd<MultiplyWide>, uint16_t, uint32_t>(type),
         wide, {type, type, wide});
  } else {
    bind(decoder, handler_by_size_and_sign<MultiplyWide, uint16_t, uint32_t>(type), wide,
         {type, type});
  }
}

void decode_multiply(Decoder& decoder, Type type, bool adds) {
  if (decoder.take("wide")) return decode_wide_multiply(decoder, type, adds);
  Handler run = nullptr;
  if (decoder.take("lo")) {
    run = adds ? kByWidth<MultiplyAdd<MultiplyLow>>(type) : kByWidth<MultiplyLow>(type);
  } else if (decoder.take("hi")) {
    run =
        adds ? kByIntegerType<MultiplyAdd<MultiplyHigh>>(type) : kByIntegerType<MultiplyHigh>(type);
    if (adds && take_saturation(decoder, type))
      run = kLanewise<multiply_add_saturated<MultiplyHigh>>;
  }
  bind_uniform(decoder, run, type, adds ? 3 : 2);
}

template <class Multiply>
void bind_multiply24(Decoder& decoder) {
  const Type type = decoder.take_type();
  if (decoder.opcode() == "mul24") {
    return bind_uniform(decoder, handler_by_size_and_sign<Multiply, uint32_t>(type), type, 2);
  }
  const Handler run = take_saturation(decoder, type)
                          ? kLanewise<multiply_add_saturated<Multiply>>
                          : handler_by_size_and_sign<MultiplyAdd<Multiply>, uint32_t>(type);
  bind_uniform(decoder, run, type, 3);
}

void decode_multiply24(Decoder& decoder) {
  if (decoder.take("hi")) return bind_multiply24<Multiply24<16>>(decoder);
  require(decoder, decoder.take("lo"));
  bind_multiply24<Multiply24<0>>(decoder);
}

void decode_sad(Decoder& decoder) {
  const Type type = decoder.take_type();
  bind_uniform(decoder, kByIntegerType<SumOfDifference>(type), type, 3);
}

void decode_dot_product(Decoder& decoder) {
  DotOptions options{4, 0, false, false};
  if (decoder.opcode() == "dp2a") {
    options.terms = 2;
    options.first_byte = decoder.take_one_of({"lo", "hi"}) == 1U ? 2 : 0;
  }
  options.a_signed = ptx::is_signed(decoder.take_type());
  options.b_signed = ptx::is_signed(decoder.take_type());
  set_options(decoder, options);
  bind_uniform(decoder, kLanewise<dot_product>, Type::kB32, 3);
}

Handler binary_handler(Decoder& decoder, Type type) {
  const std::string& opcode = decoder.opcode();
  if (opcode == "add") {
    return take_saturation(decoder, type) ? kLanewise<add_saturated> : kByWidth<Add>(type);
  }
  if (opcode == "sub") {
    return take_saturation(decoder, type) ? kLanewise<subtract_saturated>
                                          : kByWidth<Subtract>(type);
  }
  if (opcode == "div") return kByIntegerType<Divide>(type);
  if (opcode == "rem") return kByIntegerType<Remainder>(type);
  if (opcode == "min") return kByIntegerType<Minimum>(type);
  if (opcode == "max") return kByIntegerType<Maximum>(type);
  return nullptr;
}

}  // namespace

void decode_integer(Decoder& decoder, Type type) {
  const std::string& opcode = decoder.opcode();
  if (opcode == "mul" || opcode == "mad") return decode_multiply(decoder, type, opcode == "mad");
  if (opcode == "neg") return bind_uniform(decoder, kByWidth<Negate>(type), type, 1);
  if (opcode == "abs") {
    return bind_uniform(decoder, handler_by_size<Absolute, std::int16_t, int32_t, int64_t>(type),
                        type, 1);
  }
  bind_uniform(decoder, binary_handler(decoder, type), type, 2);
}

void add_integer_helpers(OpcodeTable& table) {
  table["mul24"] = table["mad24"] = decode_multiply24;
  table["dp4a"] = table["dp2a"] = decode_dot_product;
  table["sad"] = decode_sad;
}

}  // namespace warpsim::arithmetic

bool warpsim::adds_integers(const Instruction& instruction) {
  constexpr auto kAdd = arithmetic::kByWidth<arithmetic::Add>;
  return instruction.run == kAdd(ptx::Type::kU32) || instruction.run == kAdd(ptx::Type::kU64);
}

bool warpsim::subtracts_integers(const Instruction& instruction) {
  constexpr auto kSubtract = arithmetic::kByWidth<arithmetic::Subtract>;
  return instruction.run == kSubtract(ptx::Type::kU32) ||
         instruction.run == kSubtract(ptx::Type::kU64);
}
