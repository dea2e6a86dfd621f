// Counting, finding, extracting and permuting bits: popc to szext, and prmt.
#include <algorithm>
#include <array>
#include <cstdint>

#include "decode/arithmetic/forms.h"

namespace warpsim::arithmetic {
namespace {

using std::uint32_t;
using std::uint64_t;

constexpr uint32_t kNotFound = ~uint32_t{0};

struct Population {
  template <class T>
  static uint32_t of(T a) {
    return __builtin_popcountll(a);
  }
};

struct LeadingZeros {
  template <class T>
  static uint32_t of(T a) {
    return a == 0 ? kBits<T> : __builtin_clzll(a) - (64 - kBits<T>);
  }
};

// The highest bit that is not a sign bit: its position, or how far it is from the top.
template <bool kFromTop>
struct FindHighest {
  template <class T>
  static uint32_t of(T a) {
    auto bits = static_cast<std::make_unsigned_t<T>>(a);
    if constexpr (std::is_signed_v<T>) bits = a < 0 ? ~bits : bits;
    if (bits == 0) return kNotFound;
    return kFromTop ? LeadingZeros::of(bits) : kBits<T> - 1 - LeadingZeros::of(bits);
  }
};

struct Reverse {
  template <class T>
  static T of(T a) {
    uint64_t bits = __builtin_bswap64(a);
    bits = ((bits >> 4) & 0x0F0F0F0F0F0F0F0F) | ((bits & 0x0F0F0F0F0F0F0F0F) << 4);
    bits = ((bits >> 2) & 0x3333333333333333) | ((bits & 0x3333333333333333) << 2);
    bits = ((bits >> 1) & 0x5555555555555555) | ((bits & 0x5555555555555555) << 1);
    return static_cast<T>(bits >> (64 - kBits<T>));
  }
};

struct Extract {
  template <class T>
  static T of(T a, uint32_t position, uint32_t length) {
    position &= 0xFF;
    length &= 0xFF;
    if (length == 0 || (position >= kBits<T> && !std::is_signed_v<T>)) return 0;
    const auto shifted = static_cast<uint64_t>(a >> std::min(position, kBits<T> - 1));
    return static_cast<T>(extend(shifted, std::min(length, 64U), std::is_signed_v<T>));
  }
};

struct Insert {
  template <class T>
  static T of(T field, T base, uint32_t position, uint32_t length) {
    position &= 0xFF;
    if (position >= kBits<T>) return base;
    const auto mask = static_cast<T>(low_bits(length & 0xFF) << position);
    return (base & ~mask) | ((field << position) & mask);
  }
};

// The position of the nth set bit from `base` on, upward or, for a negative n, downward.
uint32_t find_nth(uint32_t mask, uint32_t base, std::int32_t n) {
  if (n == 0) return base < 32 && has_lane(mask, base) ? base : kNotFound;
  const int step = n > 0 ? 1 : -1;
  for (uint32_t position = base; position < 32; position += step) {
    if (has_lane(mask, position)) n -= step;
    if (n == 0) return position;
  }
  return kNotFound;
}

// Instruction::mode is 1 for .clamp and 0 for .wrap.
uint32_t limit(uint32_t amount, Mode clamp) {
  return clamp.bits != 0 ? std::min(amount, 32U) : amount % 32;
}

uint32_t make_mask(uint32_t position, uint32_t length, Mode clamp) {
  return static_cast<uint32_t>(low_bits(limit(length, clamp)) << limit(position, clamp));
}

struct ExtendFrom {
  template <class T>
  static T of(T a, uint32_t length, Mode clamp) {
    return Extract::of(a, 0, limit(length, clamp));
  }
};

// Each nibble of the selector picks one of eight bytes; its top bit asks for that byte's sign.
uint32_t permute(uint32_t a, uint32_t b, uint32_t selector) {
  const auto pick = [=](unsigned i) {
    const uint32_t nibble = selector >> (4 * i);
    const uint32_t byte = (((nibble & 4) != 0 ? b : a) >> (8 * (nibble & 3))) & 0xFF;
    return ((nibble & 8) != 0 ? (byte >> 7) * 0xFF : byte) << (8 * i);
  };
  return pick(0) | pick(1) | pick(2) | pick(3);
}

uint32_t permute_by_pattern(uint32_t a, uint32_t b, uint32_t row, Mode pattern) {
  static constexpr std::array<std::array<uint32_t, 4>, 6> kSelectors = {{
      {0x3210, 0x4321, 0x5432, 0x6543},  // f4e
      {0x5670, 0x6701, 0x7012, 0x0123},  // b4e
      {0x0000, 0x1111, 0x2222, 0x3333},  // rc8
      {0x3210, 0x3211, 0x3222, 0x3333},  // ecl
      {0x0000, 0x1110, 0x2210, 0x3210},  // ecr
      {0x1010, 0x3232, 0x1010, 0x3232},  // rc16
  }};
  return permute(a, b, kSelectors[pattern.bits][row % 4]);
}

template <class Operation>
void decode_count(Decoder& decoder) {
  const Type type = decoder.take_type();
  bind(decoder, handler_by_size<Operation, uint32_t, uint64_t>(type), Type::kU32, {type});
}

void decode_bfind(Decoder& decoder) {
  const Type type = decoder.take_type();
  const Handler run = decoder.take("shiftamt")
                          ? handler_by_size_and_sign<FindHighest<true>, uint32_t, uint64_t>(type)
                          : handler_by_size_and_sign<FindHighest<false>, uint32_t, uint64_t>(type);
  bind(decoder, run, Type::kU32, {type});
}

void decode_brev(Decoder& decoder) {
  const Type type = decoder.take_type();
  bind_uniform(decoder, handler_by_size<Reverse, uint32_t, uint64_t>(type), type, 1);
}

void decode_bfe(Decoder& decoder) {
  const Type type = decoder.take_type();
  bind(decoder, handler_by_size_and_sign<Extract, uint32_t, uint64_t>(type), type,
       {type, Type::kU32, Type::kU32});
}

void decode_bfi(Decoder& decoder) {
  const Type type = decoder.take_type();
  decoder.instruction().role = Role::kMerge;
  bind(decoder, handler_by_size<Insert, uint32_t, uint64_t>(type), type,
       {type, type, Type::kU32, Type::kU32});
}

void decode_fns(Decoder& decoder) {
  require(decoder, decoder.take("b32"));
  bind_uniform(decoder, kLanewise<find_nth>, Type::kB32, 3);
}

void decode_limited(Decoder& decoder) {
  const Type type = decoder.take_type();
  require(decoder, ptx::size_of(type) == 4);
  decoder.instruction().mode = decoder.take_one_of({"wrap", "clamp"}).value_or(1);
  const Handler run = decoder.opcode() == "bmsk"
                          ? kLanewise<make_mask>
                          : handler_by_size_and_sign<ExtendFrom, uint32_t>(type);
  bind_uniform(decoder, run, type, 2);
}

void decode_prmt(Decoder& decoder) {
  require(decoder, decoder.take("b32"));
  const auto pattern = decoder.take_one_of({"f4e", "b4e", "rc8", "ecl", "ecr", "rc16"});
  decoder.instruction().mode = pattern.value_or(0);
  decoder.instruction().role = Role::kMerge;
  bind_uniform(decoder, pattern ? kLanewise<permute_by_pattern> : kLanewise<permute>, Type::kB32,
               3);
}

}  // namespace

void add_bit_fields(OpcodeTable& table) {
  table["popc"] = decode_count<Population>;
  table["clz"] = decode_count<LeadingZeros>;
  table["bfind"] = decode_bfind;
  table["brev"] = decode_brev;
  table["bfe"] = decode_bfe;
  table["bfi"] = decode_bfi;
  table["fns"] = decode_fns;
  table["bmsk"] = table["szext"] = decode_limited;
  table["prmt"] = decode_prmt;
}

}  // namespace warpsim::arithmetic
