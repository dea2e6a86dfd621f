#include "decode/arithmetic/forms.h"

#include "decode/arithmetic/arithmetic.h"

namespace warpsim {
namespace arithmetic {
namespace {

void decode_by_type(Decoder& decoder) {
  if (const auto pair = decoder.take_one_of({"u16x2", "s16x2"})) {
    return decode_integer_pairs(decoder, 16, *pair == 1, decoder.take("relu"));
  }
  const Type type = decoder.take_type();
  if (type == Type::kS32 && decoder.take("relu"))
    return decode_integer_pairs(decoder, 32, true, true);
  if (type == Type::kF32 || type == Type::kF64) return decode_float(decoder, type);
  if (ptx::is_float(type)) return decode_half(decoder, type);
  if (decoder.take("cc")) return decode_carry_out(decoder, type);
  decode_integer(decoder, type);
}

void bind_result(Decoder& decoder, Handler run, Type type, std::size_t arity) {
  require(decoder, run != nullptr && decoder.operand_count() == 1 + arity);
  decoder.instruction().run = run;
  decoder.destination(0, type);
  require(decoder, decoder.instruction().out.size() == 1);
}

}  // namespace

void bind_source(Decoder& decoder, std::size_t index, Type type) {
  const std::size_t before = decoder.instruction().in.size();
  decoder.source(index, type);
  require(decoder, decoder.instruction().in.size() == before + 1);
}

void bind(Decoder& decoder, Handler run, Type result, std::initializer_list<Type> sources) {
  bind_result(decoder, run, result, sources.size());
  std::size_t index = 0;
  for (const Type type : sources) bind_source(decoder, ++index, type);
}

void bind_uniform(Decoder& decoder, Handler run, Type type, std::size_t arity) {
  bind_result(decoder, run, type, arity);
  for (std::size_t index = 1; index <= arity; ++index) bind_source(decoder, index, type);
}

}  // namespace arithmetic

void add_arithmetic(OpcodeTable& table) {
  for (const char* opcode :
       {"add", "sub",  "mul",   "mad", "fma", "div", "rem", "abs",  "neg",   "min",     "max",
        "rcp", "sqrt", "rsqrt", "sin", "cos", "lg2", "ex2", "tanh", "testp", "copysign"}) {
    table[opcode] = arithmetic::decode_by_type;
  }
  arithmetic::add_integer_helpers(table);
  arithmetic::add_carry_chain(table);
  arithmetic::add_logic(table);
  arithmetic::add_bit_fields(table);
  arithmetic::add_comparisons(table);
  arithmetic::add_conversions(table);
  arithmetic::add_video(table);
}

}  // namespace warpsim
