// Compute capability 9.0's add, min and max on pairs of 16-bit integers, and their .relu.
#include <algorithm>
#include <cstdint>

#include "decode/arithmetic/forms.h"

namespace warpsim::arithmetic {
namespace {

struct PairOptions {
  std::uint8_t bits;  // of each number
  std::uint8_t operation;
  bool is_signed, relu;
};

std::uint32_t combine_pairs(std::uint32_t a, std::uint32_t b, Mode mode) {
  const auto options = options_of<PairOptions>(mode);
  std::uint32_t packed = 0;
  for (unsigned shift = 0; shift < 32; shift += options.bits) {
    const std::int64_t x = extend(a >> shift, options.bits, options.is_signed);
    const std::int64_t y = extend(b >> shift, options.bits, options.is_signed);
    const std::int64_t result =
        std::array{x + y, std::min(x, y), std::max(x, y)}[options.operation];
    if (!options.relu || result > 0) packed |= (result & low_bits(options.bits)) << shift;
  }
  return packed;
}

}  // namespace

void decode_integer_pairs(Decoder& decoder, unsigned bits, bool is_signed, bool relu) {
  constexpr std::array<std::string_view, 3> kOpcodes = {"add", "min", "max"};
  const auto* opcode = std::find(kOpcodes.begin(), kOpcodes.end(), decoder.opcode());
  require(decoder, opcode != kOpcodes.end());
  set_options(decoder,
              PairOptions{static_cast<std::uint8_t>(bits),
                          static_cast<std::uint8_t>(opcode - kOpcodes.begin()), is_signed, relu});
  bind_uniform(decoder, kLanewise<combine_pairs>, Type::kB32, 2);
}

}  // namespace warpsim::arithmetic
