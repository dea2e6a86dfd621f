// PTX ISA, "Video Instructions": arithmetic on the bytes and half-words of a register. An operand
// names its parts with a suffix, as in `%r1.b2` or `%r1.h10`.
#include <algorithm>
#include <array>
#include <cstdint>
#include <cstdlib>
#include <string>

#include "decode/arithmetic/forms.h"
#include "decode/arithmetic/relations.h"

namespace warpsim::arithmetic {
namespace {

using std::int64_t;
using std::uint32_t;

enum class Operation : std::uint8_t {
  kAdd,
  kSubtract,
  kAverage,
  kDistance,
  kMinimum,
  kMaximum,
  kShiftLeft,
  kShiftRight,
  kSet,
  kMultiplyAdd,
};
constexpr std::array<std::string_view, 10> kStems = {"vadd", "vsub", "vavrg", "vabsdiff", "vmin",
                                                     "vmax", "vshl", "vshr",  "vset",     "vmad"};

// What happens between the result and c.
enum class Secondary : std::uint8_t { kMerge, kAdd, kMinimum, kMaximum };

struct Options {
  Operation operation;
  Secondary secondary;
  std::uint8_t relations : 4;  // vset
  std::uint8_t scale : 4;      // vmad
  bool d_signed : 1;
  bool a_signed : 1;
  bool b_signed : 1;
  bool saturate : 1;
  bool wrap : 1;      // shifts
  bool plus_one : 1;  // vmad, as the next two
  bool negate_product : 1;
  bool negate_c : 1;
};

int64_t operate(int64_t a, int64_t b, const Options& options) {
  const int64_t amount = options.wrap ? b & 31 : std::clamp<int64_t>(b, 0, 32);
  switch (options.operation) {
    case Operation::kAdd:
      return a + b;
    case Operation::kSubtract:
      return a - b;
    case Operation::kAverage:
      return (a + b + (a + b >= 0 ? 1 : 0)) >> 1;
    case Operation::kDistance:
      return std::abs(a - b);
    case Operation::kMinimum:
      return std::min(a, b);
    case Operation::kMaximum:
      return std::max(a, b);
    case Operation::kShiftLeft:
      return extend(static_cast<std::uint64_t>(a) << amount, 34, true);
    case Operation::kShiftRight:
      return a >> amount;
    default:
      return (relation_of(a, b) & options.relations) != 0 ? 1 : 0;
  }
}

uint32_t merge(uint32_t into, int64_t value, unsigned position, unsigned bits) {
  const std::uint64_t mask = low_bits(bits) << position;
  return static_cast<uint32_t>((into & ~mask) |
                               ((static_cast<std::uint64_t>(value) << position) & mask));
}

// One part of a register. It reaches the handler as a literal.
struct Part {
  std::uint16_t position, bits;
};

int64_t part_of(uint32_t word, uint32_t selector, bool is_signed) {
  const auto part = bit_cast<Part>(selector);
  return extend(word >> part.position, part.bits, is_signed);
}

uint32_t multiply_add(int64_t a, int64_t b, uint32_t c, const Options& options) {
  const bool is_signed =
      options.a_signed || options.b_signed || options.negate_product || options.negate_c;
  const __int128_t product = __int128_t{options.negate_product ? -a : a} * b;
  const int64_t addend = extend(c, 32, is_signed);
  const __int128_t result =
      (product + (options.negate_c ? -addend : addend) + (options.plus_one ? 1 : 0)) >>
      options.scale;
  return static_cast<uint32_t>(options.saturate ? saturate(result, 32, is_signed) : result);
}

uint32_t scalar(uint32_t a, uint32_t b, uint32_t c, uint32_t a_part, uint32_t b_part, Mode mode) {
  const auto options = options_of<Options>(mode);
  const int64_t left = part_of(a, a_part, options.a_signed);
  const int64_t right = part_of(b, b_part, options.b_signed);
  if (options.operation == Operation::kMultiplyAdd) return multiply_add(left, right, c, options);
  int64_t result = operate(left, right, options);
  if (options.saturate) result = static_cast<int64_t>(saturate(result, 32, options.d_signed));
  const int64_t other = extend(c, 32, options.d_signed);
  if (options.secondary == Secondary::kAdd) result += other;
  if (options.secondary == Secondary::kMinimum) result = std::min(result, other);
  if (options.secondary == Secondary::kMaximum) result = std::max(result, other);
  return static_cast<uint32_t>(result);
}

// `written` has a bit for each part. The picks have a nibble for each, which counts through the
// parts of a and then those of b.
template <unsigned kParts>
uint32_t simd(uint32_t a, uint32_t b, uint32_t c, uint32_t written, uint32_t a_picks,
              uint32_t b_picks, Mode mode) {
  constexpr unsigned kPartBits = 32 / kParts;
  const auto options = options_of<Options>(mode);
  const std::uint64_t both = (std::uint64_t{b} << 32) | a;
  for (const unsigned i : EachLane(written)) {
    const auto pick = [&](uint32_t picks, bool is_signed) {
      return extend(both >> (kPartBits * ((picks >> (4 * i)) & 7)), kPartBits, is_signed);
    };
    int64_t result =
        operate(pick(a_picks, options.a_signed), pick(b_picks, options.b_signed), options);
    if (options.saturate)
      result = static_cast<int64_t>(saturate(result, kPartBits, options.d_signed));
    c = options.secondary == Secondary::kAdd ? c + static_cast<uint32_t>(result)
                                             : merge(c, result, kPartBits * i, kPartBits);
  }
  return c;
}

// "b" or "h", and the digits after it.
struct Suffix {
  unsigned bits = 32;
  std::string digits;
};

// Binds d, a, b and c, and returns their suffixes.
std::array<Suffix, 4> bind_operands(Decoder& decoder) {
  require(decoder, decoder.operand_count() == 3 || decoder.operand_count() == 4);
  std::array<Suffix, 4> suffixes;
  for (std::size_t i = 0; i < decoder.operand_count(); ++i) {
    ptx::Operand operand = decoder.operand(i);
    require(decoder, operand.items.empty() && operand.kind != ptx::Operand::Kind::kVector);
    const std::size_t dot = operand.name.rfind('.');
    const char letter = dot == std::string::npos ? '\0' : operand.name[dot + 1];
    if (letter == 'b' || letter == 'h') {
      suffixes[i] = {letter == 'b' ? 8U : 16U, operand.name.substr(dot + 2)};
      operand.name.resize(dot);
    }
    operand.negated = false;
    if (i == 0) {
      decoder.destination(operand, Type::kB32);
    } else {
      decoder.source(operand, Type::kB32);
    }
  }
  if (decoder.operand_count() == 3) decoder.literal(0, Type::kB32);
  return suffixes;
}

unsigned digit_below(const Decoder& decoder, char digit, unsigned bound) {
  const auto value = static_cast<unsigned>(digit - '0');
  require(decoder, value < bound);
  return value;
}

uint32_t scalar_selector(const Decoder& decoder, const Suffix& suffix) {
  const unsigned index =
      suffix.bits == 32 ? 0 : digit_below(decoder, suffix.digits[0], 32 / suffix.bits);
  return bit_cast<uint32_t>(Part{static_cast<std::uint16_t>(index * suffix.bits),
                                 static_cast<std::uint16_t>(suffix.bits)});
}

uint32_t simd_mask(const Decoder& decoder, const Suffix& suffix, unsigned parts) {
  uint32_t mask = 0;
  for (const char digit : suffix.digits) mask |= 1U << digit_below(decoder, digit, parts);
  return mask != 0 ? mask : static_cast<uint32_t>(low_bits(parts));
}

uint32_t simd_picks(const Decoder& decoder, const Suffix& suffix, unsigned parts, uint32_t usual) {
  uint32_t picks = 0;
  for (const char digit : suffix.digits)
    picks = (picks << 4) | digit_below(decoder, digit, 2 * parts);
  return suffix.digits.empty() ? usual : picks;
}

Options take_options(Decoder& decoder, std::string_view stem) {
  Options options{};
  options.operation =
      static_cast<Operation>(std::find(kStems.begin(), kStems.end(), stem) - kStems.begin());
  if (options.operation == Operation::kSet) {
    options.relations = take_comparison(decoder);
  } else {
    options.d_signed = ptx::is_signed(decoder.take_type());
  }
  options.a_signed = ptx::is_signed(decoder.take_type());
  options.b_signed = ptx::is_signed(decoder.take_type());
  options.saturate = decoder.take("sat");
  options.wrap = decoder.take_one_of({"clamp", "wrap"}) == 1U;
  if (const auto secondary = decoder.take_one_of({"add", "min", "max"})) {
    options.secondary = static_cast<Secondary>(*secondary + 1);
  }
  if (options.operation == Operation::kMultiplyAdd) {
    if (const auto scale = decoder.take_one_of({"shr7", "shr15"})) options.scale = 7 + 8 * *scale;
    options.plus_one = decoder.take("po");
    options.negate_product = decoder.operand(1).negated != decoder.operand(2).negated;
    options.negate_c = decoder.operand(3).negated;
  }
  return options;
}

// Today's GPUs emulate the scalar forms, and for some an H100 does not give what the ISA says.
// nvcc emits none of those, and they are refused.
bool is_trustworthy(const Options& options, const Suffix& destination) {
  const bool adds =
      options.operation == Operation::kAdd || options.operation == Operation::kMultiplyAdd;
  return destination.bits == 32 &&
         !(adds && !options.d_signed && (options.saturate || options.scale != 0));
}

void decode_scalar(Decoder& decoder) {
  const Options options = take_options(decoder, decoder.opcode());
  set_options(decoder, options);
  const std::array<Suffix, 4> suffixes = bind_operands(decoder);
  require(decoder, is_trustworthy(options, suffixes[0]));
  for (const unsigned i : {1, 2})
    decoder.literal(scalar_selector(decoder, suffixes[i]), Type::kB32);
  decoder.instruction().run = kLanewise<scalar>;
}

template <unsigned kParts>
void decode_simd(Decoder& decoder) {
  const std::string_view opcode = decoder.opcode();
  set_options(decoder, take_options(decoder, opcode.substr(0, opcode.size() - 1)));
  const std::array<Suffix, 4> suffixes = bind_operands(decoder);
  decoder.literal(simd_mask(decoder, suffixes[0], kParts), Type::kB32);
  decoder.literal(simd_picks(decoder, suffixes[1], kParts, 0x3210), Type::kB32);
  decoder.literal(simd_picks(decoder, suffixes[2], kParts, kParts == 4 ? 0x7654 : 0x32),
                  Type::kB32);
  decoder.instruction().run = kLanewise<simd<kParts>>;
}

}  // namespace

void add_video(OpcodeTable& table) {
  for (const std::string_view stem : kStems) table[stem] = decode_scalar;
  table.erase("vavrg");  // has only SIMD forms
  for (const char* opcode : {"vadd2", "vsub2", "vavrg2", "vabsdiff2", "vmin2", "vmax2", "vset2"}) {
    table[opcode] = decode_simd<2>;
  }
  for (const char* opcode : {"vadd4", "vsub4", "vavrg4", "vabsdiff4", "vmin4", "vmax4", "vset4"}) {
    table[opcode] = decode_simd<4>;
  }
}

}  // namespace warpsim::arithmetic
