// PTX ISA, "Comparison and Selection Instructions", with their half-precision forms.
#include <cstdint>
#include <functional>

#include "decode/arithmetic/arithmetic.h"
#include "decode/arithmetic/float_formats.h"
#include "decode/arithmetic/forms.h"
#include "decode/arithmetic/relations.h"

namespace warpsim::arithmetic {
namespace {

using std::uint32_t;
using std::uint64_t;

// The common form, `setp.lt.s32 p, a, b`.
template <class Comparison>
struct CompareIntegers {
  template <class T>
  static uint32_t of(T a, T b) {
    return Comparison()(a, b) ? 1 : 0;
  }
};

struct CompareFloats {
  template <class T>
  static uint32_t of(T a, T b, Mode relations) {
    return (relation_of(a, b) & relations.bits) != 0 ? 1 : 0;
  }
};

Handler plain_handler(Type type, unsigned relations) {
  if (ptx::is_float(type)) {
    return is_packed(type) ? nullptr : handler_by_size<CompareFloats, float, double>(type);
  }
  switch (relations) {
    case kEqual:
      return kByWidth<CompareIntegers<std::equal_to<>>>(type);
    case kLess | kGreater:
      return kByWidth<CompareIntegers<std::not_equal_to<>>>(type);
    case kLess:
      return kByIntegerType<CompareIntegers<std::less<>>>(type);
    case kLess | kEqual:
      return kByIntegerType<CompareIntegers<std::less_equal<>>>(type);
    case kGreater:
      return kByIntegerType<CompareIntegers<std::greater<>>>(type);
    case kGreater | kEqual:
      return kByIntegerType<CompareIntegers<std::greater_equal<>>>(type);
    default:
      return nullptr;
  }
}

// Every other form: `setp.lt.and.f16x2 p|q, a, b, c`, and set.
enum class Combine : std::uint8_t { kAnd, kOr, kXor };

struct Options {
  std::uint8_t relations;
  Combine combine;
  Type type;
  bool flush;
};

bool holds(uint64_t a, uint64_t b, const Options& options) {
  const Type type = options.type;
  const unsigned bits = 8 * ptx::size_of(type);
  uint32_t relation = 0;
  if (ptx::is_float(type)) {
    relation = relation_of(decode_float_bits(type, a, options.flush),
                           decode_float_bits(type, b, options.flush));
  } else if (ptx::is_signed(type)) {
    relation = relation_of(extend(a, bits, true), extend(b, bits, true));
  } else {
    relation = relation_of(a & low_bits(bits), b & low_bits(bits));
  }
  return (relation & options.relations) != 0;
}

uint32_t combine(bool truth, bool with, Combine how) {
  if (how == Combine::kAnd) return truth && with ? 1 : 0;
  if (how == Combine::kOr) return truth || with ? 1 : 0;
  return truth != with ? 1 : 0;
}

uint32_t first_truth(uint64_t a, uint64_t b, bool with, const Options& options) {
  return combine(holds(a, b, options), with, options.combine);
}

// It compares the upper halves of a packed type, and otherwise starts from the opposite result.
uint32_t second_truth(uint64_t a, uint64_t b, bool with, const Options& options) {
  const bool truth =
      is_packed(options.type) ? holds(a >> 16, b >> 16, options) : !holds(a, b, options);
  return combine(truth, with, options.combine);
}

template <class Bits>
void run_setp(const WarpContext& context, const Instruction& instruction) {
  const Registers& registers = context.registers;
  const auto options = options_of<Options>({instruction.mode});
  std::array<Lanes<uint32_t>, 2> truths{};
  for (const unsigned lane : EachLane(context.mask)) {
    const Bits a = registers.at<Bits>(instruction.in[0])[lane];
    const Bits b = registers.at<Bits>(instruction.in[1])[lane];
    const bool with = registers.at<bool>(instruction.in[2])[lane] != 0;
    truths[0][lane] = first_truth(a, b, with, options);
    truths[1][lane] = second_truth(a, b, with, options);
  }
  for (std::size_t i = 0; i < instruction.out.size(); ++i) {
    registers.write<bool>(instruction.out[i], truths[i], context.mask);
  }
}

template <class Bits>
uint32_t set(Bits a, Bits b, bool with, uint32_t if_true, Mode mode) {
  const auto options = options_of<Options>(mode);
  const uint32_t low = first_truth(a, b, with, options) * if_true;
  if (!is_packed(options.type)) return low;
  return (low & 0xFFFF) | ((second_truth(a, b, with, options) * if_true) << 16);
}

uint32_t true_value_of(Type result) {
  if (ptx::is_float(result))
    return static_cast<uint32_t>(encode_float(result, 1, Rounding::kNearest));
  return result == Type::kU16 ? 0xFFFF : 0xFFFFFFFF;
}

// Binds a, b and c. A form that combines with nothing is ANDed with true.
void bind_general(Decoder& decoder, Type type, std::uint8_t relations, bool flush) {
  const auto how = decoder.take_one_of({"and", "or", "xor"});
  require(decoder, decoder.operand_count() == (how ? 4 : 3) && type != Type::kB128);
  set_options(decoder, Options{relations, static_cast<Combine>(how.value_or(0)), type, flush});
  bind_source(decoder, 1, type);
  bind_source(decoder, 2, type);
  if (how) return bind_source(decoder, 3, Type::kPred);
  decoder.literal(1, Type::kPred);
}

void decode_setp(Decoder& decoder) {
  const std::uint8_t relations = take_comparison(decoder);
  const Type type = decoder.take_type();
  const bool flush = decoder.take("ftz");
  Instruction& instruction = decoder.instruction();
  const bool is_plain = !flush && decoder.operand_count() == 3 &&
                        decoder.operand(0).kind == ptx::Operand::Kind::kName;
  if (const Handler run = is_plain ? plain_handler(type, relations) : nullptr) {
    instruction.mode = relations;
    return bind(decoder, run, Type::kPred, {type, type});
  }
  bind_general(decoder, type, relations, flush);
  decoder.destination(0, Type::kPred);
  require(decoder, instruction.out.size() <= 2);
  instruction.run = ptx::size_of(type) == 8 ? run_setp<uint64_t> : run_setp<uint32_t>;
}

void decode_set(Decoder& decoder) {
  const std::uint8_t relations = take_comparison(decoder);
  const Type result = decoder.take_type();
  const Type type = decoder.take_type();
  Instruction& instruction = decoder.instruction();
  bind_general(decoder, type, relations, decoder.take("ftz"));
  decoder.literal(true_value_of(result), Type::kB32);
  decoder.destination(0, result);
  require(decoder, instruction.out.size() == 1 && ptx::size_of(result) <= 4);
  instruction.run = ptx::size_of(type) == 8 ? kLanewise<set<uint64_t>> : kLanewise<set<uint32_t>>;
}

struct Select {
  template <class T>
  static T of(T a, T b, uint32_t condition) {
    return condition != 0 ? a : b;
  }
};

// Instruction::mode is 1 for .ftz.
template <class Test>
struct SelectBySign {
  template <class T>
  static T of(T a, T b, Test test, Mode flush) {
    return flushed(static_cast<float>(test), flush.bits != 0) >= 0 ? a : b;
  }
};

void decode_selp(Decoder& decoder) {
  const Type type = decoder.take_type();
  decoder.instruction().role = Role::kSelect;
  bind(decoder, kByWidth<Select>(type), type, {type, type, Type::kPred});
}

void decode_slct(Decoder& decoder) {
  const Type type = decoder.take_type();
  const Type test = decoder.take_type();
  require(decoder, test == Type::kF32 || test == Type::kS32);
  decoder.instruction().mode = decoder.take("ftz") ? 1 : 0;
  const Handler run = test == Type::kF32 ? kByWidth<SelectBySign<float>>(type)
                                         : kByWidth<SelectBySign<std::int32_t>>(type);
  bind(decoder, run, type, {type, type, test});
}

}  // namespace

void add_comparisons(OpcodeTable& table) {
  table["setp"] = decode_setp;
  table["set"] = decode_set;
  table["selp"] = decode_selp;
  table["slct"] = decode_slct;
}

}  // namespace warpsim::arithmetic

std::optional<warpsim::CounterTest> warpsim::as_integer_comparison(const Instruction& instruction) {
  using ptx::Type;
  for (const Type type : {Type::kU32, Type::kS32, Type::kU64, Type::kS64}) {
    const Handler run = arithmetic::plain_handler(type, instruction.mode);
    if (run == nullptr || run != instruction.run) continue;
    return CounterTest{instruction.pc, static_cast<std::uint8_t>(instruction.mode),
                       ptx::size_of(type) == sizeof(std::uint64_t), ptx::is_signed(type)};
  }
  return std::nullopt;
}
