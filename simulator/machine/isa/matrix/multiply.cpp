// mma and wmma.mma.
#include <cstdint>

#include "decode/options.h"
#include "machine/grid.h"
#include "machine/isa/matrix/fragment.h"
#include "machine/isa/matrix/operations.h"
#include "machine/isa/matrix/product.h"

namespace warpsim::matrix {
namespace {

struct Options {
  unsigned shape : 4;
  unsigned a : 4, b : 4, c : 4, d : 4;  // each an Element
  unsigned rounding : 2;
  unsigned saturate : 1, exclusive : 1;
};

Product product_of(const Options& options) {
  return {shape_at(options.shape),         static_cast<Element>(options.a),
          static_cast<Element>(options.b), static_cast<Element>(options.c),
          static_cast<Element>(options.d), static_cast<Rounding>(options.rounding),
          options.saturate != 0,           options.exclusive != 0};
}

void run_multiply(const WarpContext& context, const Instruction& instruction) {
  if (!context.warp.grid->needs_product(instruction)) return;
  const Product product = product_of(options_of<Options>({instruction.mode}));
  const Slot* slots = instruction.in.data();
  const auto gather = [&](Use use, Element element, Dense& matrix) {
    const Fragment fragment(product.shape, use, element);
    fragment.gather(context.registers, slots, matrix);
    slots += fragment.register_count();
  };
  Dense a;
  Dense b;
  Dense c;
  gather(Use::kA, product.a, a);
  gather(Use::kB, product.b, b);
  gather(Use::kAccumulator, product.c, c);
  multiply_add(product, a, b, c);
  Fragment(product.shape, Use::kAccumulator, product.d)
      .scatter(c, context.registers, instruction.out.data(), instruction.out.size());
}

bool is_consistent(const Product& product) {
  const auto accumulates = [&](Element element) {
    if (!is_float(product.a)) return element == Element::kS32;
    if (product.a == Element::kF64) return element == Element::kF64;
    return element == Element::kF32 || element == Element::kF16;
  };
  const bool factors_agree =
      is_float(product.a) ? product.a == product.b && product.shape.k <= 16 : !is_float(product.b);
  return factors_agree && accumulates(product.c) && accumulates(product.d);
}

// Of wmma's repeated registers, only the first copy is read.
void bind_fragment(Decoder& decoder, std::size_t index, Shape shape, Use use, Element element) {
  const Fragment fragment(shape, use, element);
  std::vector<Slot>& in = decoder.instruction().in;
  const std::size_t end = in.size() + fragment.register_count();
  decoder.source(index, register_type(element));
  require(decoder, fragment.is_valid() && in.size() >= end);
  in.resize(end);
}

// The types come as .d.a.b.c, but for wmma on fp16, which names only .d.c.
Options take_options(Decoder& decoder) {
  const auto next_type = [&] { return static_cast<unsigned>(take_element(decoder)); };
  Options options{};
  options.shape = take_shape(decoder);
  options.d = next_type();
  const unsigned second = next_type();
  if (decoder.opcode() == "wmma" && (second == static_cast<unsigned>(Element::kF16) ||
                                     second == static_cast<unsigned>(Element::kF32))) {
    options.a = options.b = static_cast<unsigned>(Element::kF16);
    options.c = second;
  } else {
    options.a = second;
    options.b = next_type();
    options.c = next_type();
  }
  const auto a = static_cast<Element>(options.a);
  if (a == Element::kF64)
    options.rounding = decoder.take_one_of({"rn", "rz", "rm", "rp"}).value_or(0);
  options.saturate = !is_float(a) && decoder.take("satfinite");
  if (a == Element::kB1) {
    options.exclusive = decoder.take_one_of({"and", "xor"}) == 1U;
    decoder.take("popc");
  }
  return options;
}

}  // namespace

void decode_multiply(Decoder& decoder) {
  const Options options = take_options(decoder);
  const Product product = product_of(options);
  const Shape shape = product.shape;
  require(decoder, is_consistent(product) && decoder.operand_count() == 4);
  Instruction& instruction = decoder.instruction();
  instruction.role = Role::kMatrix;
  instruction.precision = Precision::kTensor;
  const unsigned depth = product.a == Element::kB1 ? 32 * shape.k : shape.k;
  instruction.flops = 2 * shape.m * shape.n * depth / kWarpSize;
  if (product.a == Element::kF16 && shape.k == 4) {
    return decode_quad_pairs(decoder, product.d == Element::kF16, product.c == Element::kF16);
  }
  // The layouts tell how a matrix lay in memory. In registers there is only one.
  decoder.take_one_of({"row", "col"});
  decoder.take_one_of({"row", "col"});
  set_options(decoder, options);
  instruction.run = run_multiply;
  decoder.destination(0, register_type(product.d));
  require(decoder,
          instruction.out.size() == Fragment(shape, Use::kAccumulator, product.d).register_count());
  bind_fragment(decoder, 1, shape, Use::kA, product.a);
  bind_fragment(decoder, 2, shape, Use::kB, product.b);
  bind_fragment(decoder, 3, shape, Use::kAccumulator, product.c);
}

}  // namespace warpsim::matrix
