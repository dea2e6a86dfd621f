// PTX ISA, "Logic and Shift Instructions".
#include <algorithm>
#include <cstdint>

#include "decode/arithmetic/forms.h"

namespace warpsim::arithmetic {
namespace {

using std::uint32_t;
using std::uint64_t;

struct And {
  template <class T>
  static T of(T a, T b) {
    return a & b;
  }
};

struct Or {
  template <class T>
  static T of(T a, T b) {
    return a | b;
  }
};

struct Xor {
  template <class T>
  static T of(T a, T b) {
    return a ^ b;
  }
};

struct Complement {
  template <class T>
  static T of(T a) {
    return static_cast<T>(~a);
  }
};

struct IsZero {
  template <class T>
  static T of(T a) {
    return a == 0;
  }
};

// Shifts past the width are clamped to it, not wrapped.
struct ShiftLeft {
  template <class T>
  static T of(T a, uint32_t amount) {
    const Wrapping<T> count = amount;
    return count < kBits<T> ? static_cast<T>(Wrapping<T>(a) << count) : 0;
  }
};

struct ShiftRight {
  template <class T>
  static T of(T a, uint32_t amount) {
    const Wrapping<T> count = amount;
    if (std::is_signed_v<T>) return static_cast<T>(a >> std::min<Wrapping<T>>(count, kBits<T> - 1));
    return count < kBits<T> ? static_cast<T>(a >> count) : 0;
  }
};

template <bool kLeft, bool kClamp>
uint32_t funnel_shift(uint32_t low, uint32_t high, uint32_t amount) {
  const uint64_t count = kClamp ? std::min(amount, 32U) : amount % 32;
  const uint64_t both = (uint64_t{high} << 32) | low;
  return static_cast<uint32_t>(both >> (kLeft ? 32 - count : count));
}

// Bit 4a + 2b + c of the table is the result for the bits a, b and c.
uint32_t look_up(uint32_t a, uint32_t b, uint32_t c, uint32_t table) {
  const auto entry = [table](unsigned row) { return 0U - ((table >> row) & 1U); };
  const auto choose = [](uint32_t by, uint32_t one, uint32_t zero) {
    return (by & one) | (~by & zero);
  };
  return choose(a, choose(b, choose(c, entry(7), entry(6)), choose(c, entry(5), entry(4))),
                choose(b, choose(c, entry(3), entry(2)), choose(c, entry(1), entry(0))));
}

// A predicate is a word that holds 0 or 1.
Type stored_type(Type type) { return type == Type::kPred ? Type::kB32 : type; }

template <class Operation, Role kRole>
void decode_bitwise(Decoder& decoder) {
  const Type type = decoder.take_type();
  decoder.instruction().role = kRole;
  bind_uniform(decoder, kByWidth<Operation>(stored_type(type)), type, 2);
}

void decode_not(Decoder& decoder) {
  const Type type = decoder.take_type();
  const bool logical = type == Type::kPred || decoder.opcode() == "cnot";
  bind_uniform(decoder, logical ? kByWidth<IsZero>(stored_type(type)) : kByWidth<Complement>(type),
               type, 1);
}

void decode_shift(Decoder& decoder) {
  const Type type = decoder.take_type();
  const bool left = decoder.opcode() == "shl";
  bind(decoder, left ? kByWidth<ShiftLeft>(type) : kByIntegerType<ShiftRight>(type), type,
       {type, Type::kU32});
}

void decode_funnel_shift(Decoder& decoder) {
  const bool left = decoder.take_one_of({"l", "r"}) == 0U;
  const bool clamp = decoder.take_one_of({"clamp", "wrap"}) == 0U;
  require(decoder, decoder.take("b32"));
  Handler run = left ? kLanewise<funnel_shift<true, false>> : kLanewise<funnel_shift<false, false>>;
  if (clamp)
    run = left ? kLanewise<funnel_shift<true, true>> : kLanewise<funnel_shift<false, true>>;
  bind_uniform(decoder, run, Type::kB32, 3);
}

void decode_lop3(Decoder& decoder) {
  require(decoder, decoder.take("b32"));
  bind_uniform(decoder, kLanewise<look_up>, Type::kB32, 4);
}

}  // namespace

void add_logic(OpcodeTable& table) {
  table["and"] = decode_bitwise<And, Role::kAnd>;
  table["or"] = decode_bitwise<Or, Role::kOr>;
  table["xor"] = decode_bitwise<Xor, Role::kCompute>;
  table["not"] = table["cnot"] = decode_not;
  table["shl"] = table["shr"] = decode_shift;
  table["shf"] = decode_funnel_shift;
  table["lop3"] = decode_lop3;
}

}  // namespace warpsim::arithmetic
