// PTX ISA, "Extended-Precision Integer Arithmetic Instructions".
//
// A GPU subtracts by adding the complement, so after a subtraction its flag means "no borrow". That
// shows only when a chain mixes additions and subtractions.
#include <cstdint>

#include "decode/arithmetic/forms.h"

namespace warpsim::arithmetic {
namespace {

enum class Step : std::uint8_t { kAdd, kSubtract, kMultiplyLow, kMultiplyHigh };

// The last two inputs are the addend and the carry. A second output takes the new carry.
template <class T>
void run_step(const WarpContext& context, const Instruction& instruction) {
  using Unsigned = std::make_unsigned_t<T>;
  const Registers& registers = context.registers;
  const auto step = options_of<Step>({instruction.mode});
  const Lanes<T>& a = registers.at<T>(instruction.in[0]);
  const Lanes<T>& b = registers.at<T>(instruction.in[1]);
  const Lanes<Unsigned>& addend = registers.at<Unsigned>(instruction.in.end()[-2]);
  Lanes<std::uint32_t> carries = registers.at<bool>(instruction.in.back());
  Lanes<Unsigned> sums;
  for (unsigned lane = 0; lane < kWarpSize; ++lane) {
    const Wide<T> product = static_cast<Wide<T>>(a[lane]) * b[lane];
    auto left = static_cast<Unsigned>(a[lane]);
    if (step == Step::kMultiplyLow) left = static_cast<Unsigned>(product);
    if (step == Step::kMultiplyHigh) left = static_cast<Unsigned>(product >> kBits<T>);
    const Unsigned right = step == Step::kSubtract ? ~addend[lane] : addend[lane];
    const Wide<Unsigned> sum = static_cast<Wide<Unsigned>>(left) + right + (carries[lane] & 1U);
    sums[lane] = static_cast<Unsigned>(sum);
    carries[lane] = static_cast<std::uint32_t>(sum >> kBits<T>);
  }
  registers.write<Unsigned>(instruction.out[0], sums, context.mask);
  if (instruction.out.size() > 1) registers.write<bool>(instruction.out[1], carries, context.mask);
}

Handler handler_for(Type type) {
  switch (type) {
    case Type::kU32:
      return run_step<std::uint32_t>;
    case Type::kS32:
      return run_step<std::int32_t>;
    case Type::kU64:
      return run_step<std::uint64_t>;
    case Type::kS64:
      return run_step<std::int64_t>;
    default:
      return nullptr;
  }
}

Step take_step(Decoder& decoder) {
  const std::string stem = decoder.opcode().substr(0, 3);
  if (stem == "add") return Step::kAdd;
  if (stem == "sub") return Step::kSubtract;
  require(decoder, stem == "mad");
  return decoder.take_one_of({"lo", "hi"}) == 1U ? Step::kMultiplyHigh : Step::kMultiplyLow;
}

void decode_step(Decoder& decoder, Type type, bool carry_in, bool carry_out) {
  const Step step = take_step(decoder);
  set_options(decoder, step);
  bind_uniform(decoder, handler_for(type), type, step >= Step::kMultiplyLow ? 3 : 2);
  ptx::Operand flag;
  flag.name = "%carry";
  if (carry_in) {
    decoder.source(flag, Type::kPred);
  } else {
    decoder.literal(step == Step::kSubtract ? 1 : 0, Type::kPred);
  }
  if (carry_out) decoder.destination(flag, Type::kPred);
}

void decode_carry_in(Decoder& decoder) {
  const Type type = decoder.take_type();
  decode_step(decoder, type, true, decoder.take("cc"));
}

}  // namespace

void decode_carry_out(Decoder& decoder, Type type) { decode_step(decoder, type, false, true); }

void add_carry_chain(OpcodeTable& table) {
  table["addc"] = table["subc"] = table["madc"] = decode_carry_in;
}

}  // namespace warpsim::arithmetic
