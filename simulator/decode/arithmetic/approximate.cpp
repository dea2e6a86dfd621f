// The .approx instructions. A GPU computes them from tables, within the errors that the ISA states.
// Here they are as exact as the host's library, so the last bits can differ.
#include <cmath>
#include <cstdint>

#include "decode/arithmetic/float_formats.h"
#include "decode/arithmetic/forms.h"

namespace warpsim::arithmetic {
namespace {

float reciprocal(float a) { return 1 / a; }
float root(float a) { return std::sqrt(a); }
float sine(float a) { return std::sin(flushed(a)); }
float cosine(float a) { return std::cos(a); }
float logarithm(float a) { return std::log2(a); }
float power(float a) { return std::exp2(a); }
float hyperbolic_tangent(float a) { return std::tanh(a); }
double wide_reciprocal(double a) { return 1 / a; }
double wide_reciprocal_root(double a) { return 1 / std::sqrt(a); }
float reciprocal_root(float a) { return static_cast<float>(wide_reciprocal_root(a)); }

// Instruction::mode is 1 for .ftz.
template <float (*Function)(float)>
float approximate(float a, Mode flush) {
  return canonical(flushed(Function(flushed(a, flush.bits != 0)), flush.bits != 0));
}

// It multiplies by the reciprocal, which is flushed to zero for a divisor past 2^126.
float divide(float a, float b, Mode mode) {
  const bool flush = mode.bits != 0;
  const float divisor = std::fabs(b) > 0x1p126F ? b * INFINITY : flushed(b, flush);
  return canonical(flushed(flushed(a, flush) / divisor, flush));
}

// The .ftz forms for fp64 read and write only the upper word.
template <double (*Function)(double)>
std::uint64_t upper_word(std::uint64_t a) {
  constexpr std::uint64_t kUpper = ~low_bits(32);
  const double result = flushed(Function(flushed(bit_cast<double>(a & kUpper))));
  return (std::isnan(result) ? low_bits(63) : bit_cast<std::uint64_t>(result)) & kUpper;
}

Handler single_handler(const std::string& opcode) {
  if (opcode == "div") return kLanewise<divide>;
  if (opcode == "rcp") return kLanewise<approximate<reciprocal>>;
  if (opcode == "sqrt") return kLanewise<approximate<root>>;
  if (opcode == "rsqrt") return kLanewise<approximate<reciprocal_root>>;
  if (opcode == "sin") return kLanewise<approximate<sine>>;
  if (opcode == "cos") return kLanewise<approximate<cosine>>;
  if (opcode == "lg2") return kLanewise<approximate<logarithm>>;
  if (opcode == "ex2") return kLanewise<approximate<power>>;
  if (opcode == "tanh") return kLanewise<approximate<hyperbolic_tangent>>;
  return nullptr;
}

Handler double_handler(const std::string& opcode, bool flush) {
  if (opcode == "rcp" && flush) return kLanewise<upper_word<wide_reciprocal>>;
  if (opcode != "rsqrt") return nullptr;
  return flush ? kLanewise<upper_word<wide_reciprocal_root>> : kLanewise<wide_reciprocal_root>;
}

}  // namespace

void decode_approximate(Decoder& decoder, Type type) {
  const std::string& opcode = decoder.opcode();
  const bool flush = decoder.take("ftz");
  decoder.instruction().mode = flush ? 1 : 0;
  decoder.instruction().flops = 1;
  bind_uniform(decoder, type == Type::kF32 ? single_handler(opcode) : double_handler(opcode, flush),
               type, opcode == "div" ? 2 : 1);
}

}  // namespace warpsim::arithmetic
