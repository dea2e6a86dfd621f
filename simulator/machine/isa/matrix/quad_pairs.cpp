// PTX ISA, "Matrix Fragments for mma.m8n8k4 with .f16 floating point type": Volta's instruction.
// The warp computes four products, each in a pair of quads: lanes 0-3 with 16-19, and so on.
#include <array>
#include <cmath>
#include <cstdint>

#include "decode/arithmetic/float_formats.h"
#include "decode/options.h"
#include "machine/isa/matrix/operations.h"

namespace warpsim::matrix {
namespace {

constexpr unsigned kProducts = 4;
constexpr unsigned kSide = 8;
constexpr unsigned kDepth = 4;

struct Options {
  bool a_by_row, b_by_row;
  bool half_addend, half_result;
};

// Rows of A, or columns of B, for each product.
using Factors = std::array<std::array<std::array<float, kDepth>, kSide>, kProducts>;
using Accumulators = std::array<std::array<std::array<float, kSide>, kSide>, kProducts>;

unsigned product_of(unsigned lane) { return lane / 4 % kProducts; }
unsigned first_line_of(unsigned lane) { return lane < 16 ? 0 : 4; }

float half_at(const Registers& registers, const Slot* slots, unsigned lane, unsigned i) {
  return Half::widen(registers.at<std::uint32_t>(slots[i / 2])[lane] >> (i % 2 * 16));
}

Factors read_factors(const Registers& registers, const Slot* slots, bool along_k) {
  Factors factors;
  for (unsigned lane = 0; lane < kWarpSize; ++lane) {
    for (unsigned i = 0; i < kDepth; ++i) {
      factors[product_of(lane)][first_line_of(lane) + (along_k ? lane % 4 : i)]
             [along_k ? i : lane % 4] = half_at(registers, slots, lane, i);
    }
  }
  return factors;
}

float& element_of(Accumulators& sums, unsigned lane, unsigned i, bool half) {
  const unsigned row = half ? lane % 4 : (lane & 1) + (i & 2);
  const unsigned column = half ? i : (i & 5) + (lane & 2);
  return sums[product_of(lane)][first_line_of(lane) + row][column];
}

void accumulate(const Factors& a, const Factors& b, Accumulators& sums) {
  for (unsigned product = 0; product < kProducts; ++product) {
    for (unsigned at = 0; at < kSide * kSide; ++at) {
      float& sum = sums[product][at / kSide][at % kSide];
      float dot = 0;
      for (unsigned k = 0; k < kDepth; ++k) {
        dot = std::fma(a[product][at / kSide][k], b[product][at % kSide][k], dot);
      }
      sum += dot;
    }
  }
}

void run_quad_pairs(const WarpContext& context, const Instruction& instruction) {
  const Registers& registers = context.registers;
  const auto options = options_of<Options>({instruction.mode});
  const Slot* in = instruction.in.data();
  Accumulators sums;
  for (unsigned lane = 0; lane < kWarpSize; ++lane) {
    for (unsigned i = 0; i < kSide; ++i) {
      element_of(sums, lane, i, options.half_addend) = options.half_addend
                                                           ? half_at(registers, in + 4, lane, i)
                                                           : registers.at<float>(in[4 + i])[lane];
    }
  }
  accumulate(read_factors(registers, in, options.a_by_row),
             read_factors(registers, in + 2, !options.b_by_row), sums);
  for (unsigned lane = 0; lane < kWarpSize; ++lane) {
    const auto sum = [&](unsigned i) { return element_of(sums, lane, i, options.half_result); };
    for (unsigned i = 0; i < instruction.out.size(); ++i) {
      registers.at<std::uint32_t>(instruction.out[i])[lane] =
          options.half_result ? Half::narrow(sum(2 * i)) | (Half::narrow(sum(2 * i + 1)) << 16)
                              : bit_cast<std::uint32_t>(canonical(sum(i)));
    }
  }
}

}  // namespace

void decode_quad_pairs(Decoder& decoder, bool half_result, bool half_addend) {
  const bool a_by_row = decoder.take_one_of({"row", "col"}) == 0U;
  const bool b_by_row = decoder.take_one_of({"row", "col"}) == 0U;
  set_options(decoder, Options{a_by_row, b_by_row, half_addend, half_result});
  Instruction& instruction = decoder.instruction();
  instruction.run = run_quad_pairs;
  instruction.flops *= kProducts;
  decoder.destination(0, ptx::Type::kB32);
  for (std::size_t index = 1; index <= 3; ++index) decoder.source(index, ptx::Type::kB32);
  require(decoder, instruction.out.size() == (half_result ? 4 : 8) &&
                       instruction.in.size() == (half_addend ? 8 : 12));
}

}  // namespace warpsim::matrix
