// wgmma. Each warp of a warpgroup multiplies its 16 rows as soon as it issues the instruction.
// checks/async/ finds the programs that rely on that.
#include <algorithm>
#include <array>
#include <cstring>
#include <string>

#include "decode/function_builder.h"
#include "decode/options.h"
#include "machine/access.h"
#include "machine/isa/hopper/operands.h"
#include "machine/isa/hopper/operations.h"
#include "machine/isa/hopper/quick_product.h"
#include "machine/isa/hopper/swizzle.h"
#include "machine/isa/matrix/product.h"
#include "machine/meetings.h"

namespace warpsim::hopper {
namespace {

using matrix::Dense;
using matrix::Element;
using ptx::Type;

constexpr unsigned kRowsPerWarp = 16;
constexpr unsigned kMaxColumns = 256, kMaxDepth = 16;
constexpr unsigned kCoreLines = 8;  // of a "core matrix", each one piece long

struct MultiplyOptions {
  [[nodiscard]] Element factor() const { return static_cast<Element>(factor_type); }
  [[nodiscard]] Element sum() const { return half_sums ? Element::kF16 : Element::kF32; }
  [[nodiscard]] unsigned depth() const { return factor() == Element::kTf32 ? 8 : 16; }
  [[nodiscard]] std::uint32_t sign() const { return 1U << (matrix::bits_of(factor()) - 1); }

  unsigned columns : 9, factor_type : 4;
  bool half_sums : 1, a_in_registers : 1, negate_a : 1, negate_b : 1, a_by_m : 1, b_by_n : 1;
};

// Places in Instruction::in. The accumulators come last.
enum MultiplyInput : std::uint8_t { kFactorB, kAdds, kFactorA };

// PTX ISA, "Matrix Descriptor Format". A line is a row of A or a column of B.
struct Descriptor {
  static constexpr std::uint64_t bytes_at(std::uint64_t bits, unsigned shift) {
    return (bits >> shift & 0x3FFF) * kPieceBytes;
  }

  Descriptor(const Issuer& issuer, std::uint64_t bits)
      : start(checked_matrix_address(issuer, bytes_at(bits, 0))),
        leading(bytes_at(bits, 16)),
        stride(bytes_at(bits, 32)),
        base_offset(bits >> 49 & 7),
        span(std::array{0U, 128U, 64U, 32U}[bits >> 62]) {}

  // PTX ISA, "Canonical Layouts". A piece runs along k, and a line has two.
  [[nodiscard]] std::uint64_t k_major(std::uint64_t line, std::uint64_t piece) const {
    const std::uint64_t core = line / kCoreLines * stride;
    if (span == 0) return start + core + line % kCoreLines * kPieceBytes + piece * leading;
    return swizzled(start + core + line % kCoreLines * span + piece * kPieceBytes, span,
                    base_offset);
  }

  // A piece runs across eight lines.
  [[nodiscard]] std::uint64_t mn_major(std::uint64_t piece, std::uint64_t k) const {
    if (span == 0) {
      return start + piece * stride + k % kCoreLines * kPieceBytes + k / kCoreLines * leading;
    }
    const std::uint64_t across = piece * kPieceBytes;
    return swizzled(start + across % span + across / span * leading + k % kCoreLines * span +
                        k / kCoreLines * stride,
                    span, base_offset);
  }

  std::uint64_t start, leading, stride;
  unsigned base_offset, span;
};

// The bits of each element, by line and k.
using Lines = std::array<std::array<std::uint32_t, kMaxDepth>, kMaxColumns>;

void read_factor(const WarpContext& context, const Instruction& instruction, MultiplyInput input,
                 Lines& lines) {
  const auto options = options_of<MultiplyOptions>({instruction.mode});
  const bool is_a = input == kFactorA;
  const bool transposed = is_a ? options.a_by_m : options.b_by_n;
  const unsigned first_line = is_a ? context.warp.index % kWarpsPerGroup * kRowsPerWarp : 0;
  const unsigned pieces = 2 * (is_a ? kRowsPerWarp : options.columns);
  const unsigned run = options.depth() / 2;
  const Descriptor descriptor({context.warp, instruction, 0},
                              context.registers.at<std::uint64_t>(instruction.in[input])[0]);

  for (unsigned first = 0; first < pieces; first += kWarpSize) {
    const LaneMask lanes = kAllLanes >> (kWarpSize - std::min(kWarpSize, pieces - first));
    Addresses addresses{};
    for (const unsigned lane : EachLane(lanes)) {
      const unsigned piece = first + lane;
      addresses[lane] =
          transposed ? descriptor.mn_major(first_line / run + piece / kMaxDepth, piece % kMaxDepth)
                     : descriptor.k_major(first_line + piece / 2, piece % 2);
    }
    Lanes<std::array<std::uint32_t, kPieceBytes / 4>> words{};
    load({context.registers, lanes, context.warp}, instruction, ptx::Space::kShared, addresses,
         kPieceBytes, words.data(), is_a ? 0 : 1);
    for (const unsigned lane : EachLane(lanes)) {
      const unsigned piece = first + lane;
      for (unsigned i = 0; i < run; ++i) {
        (transposed ? lines[piece / kMaxDepth * run + i][piece % kMaxDepth]
                    : lines[piece / 2][piece % 2 * run + i]) =
            run == 4 ? words[lane][i] : words[lane][i / 2] >> (i % 2 * 16) & 0xFFFF;
      }
    }
  }
}

// The accumulators are those of mma's 16 × 8 tiles, side by side. Calls `visit(register's lane,
// shift, index in a Dense)` for each element of `width` columns from `first` on.
template <class Visit>
void each_sum(const WarpContext& context, const Slot* slots, bool half, unsigned first,
              unsigned width, Visit visit) {
  for (unsigned i = 0; i < width / 2; ++i) {
    const unsigned element = first / 2 + i;
    auto& values = context.registers.at<std::uint32_t>(slots[half ? element / 2 : element]);
    const unsigned corner = i / 2 % 2 * 8 * width + i / 4 * 8 + i % 2;
    for (unsigned lane = 0; lane < kWarpSize; ++lane) {
      visit(values[lane], half ? i % 2 * 16 : 0, corner + lane / 4 * width + lane % 4 * 2);
    }
  }
}

void multiply(const WarpContext& context, const Instruction& instruction) {
  const auto options = options_of<MultiplyOptions>({instruction.mode});
  const auto depth = static_cast<std::uint8_t>(options.depth());
  const bool adds = context.registers.at<bool>(instruction.in[kAdds])[0] != 0;
  require_whole_warpgroup({context.warp, instruction, 0});
  if (!context.warp.grid->needs_product(instruction)) return;

  Lines lines;
  Dense a;
  if (options.a_in_registers) {
    matrix::Fragment({kRowsPerWarp, 8, depth}, matrix::Use::kA, options.factor())
        .gather(context.registers, &instruction.in[kFactorA], a);
  } else {
    read_factor(context, instruction, kFactorA, lines);
    for (unsigned i = 0; i < kRowsPerWarp * depth; ++i) a[i] = lines[i / depth][i % depth];
  }
  const std::uint32_t sign = options.negate_a != options.negate_b ? options.sign() : 0;
  for (unsigned i = 0; i < kRowsPerWarp * depth; ++i) a[i] ^= sign;
  read_factor(context, instruction, kFactorB, lines);

  const std::uint32_t sum_mask = options.half_sums ? 0xFFFF : ~0U;
  for (unsigned first = 0; first < options.columns;) {
    const std::uint8_t width = options.columns - first >= kQuickColumns ? kQuickColumns : 8;
    Dense b;
    Dense c;
    for (unsigned k = 0; k < depth; ++k) {
      for (unsigned j = 0; j < width; ++j) b[k * width + j] = lines[first + j][k];
    }
    each_sum(context, instruction.out.data(), options.half_sums, first, width,
             [&](std::uint32_t bits, unsigned shift, unsigned at) {
               c[at] = adds ? bits >> shift & sum_mask : 0;
             });
    const matrix::Product product{{kRowsPerWarp, width, depth},
                                  options.factor(),
                                  options.factor(),
                                  options.sum(),
                                  options.sum(),
                                  Rounding::kNearest,
                                  false,
                                  false};
    if (!multiply_add_quickly(product, a, b, c)) matrix::multiply_add(product, a, b, c);
    each_sum(context, instruction.out.data(), options.half_sums, first, width,
             [&](std::uint32_t& bits, unsigned shift, unsigned at) {
               bits = (bits & ~(sum_mask << shift)) | c[at] << shift;
             });
    first += width;
  }
}

unsigned take_columns(Decoder& decoder, unsigned depth) {
  for (unsigned columns = 8; columns <= kMaxColumns; columns += 8) {
    if (decoder.take("m64n" + std::to_string(columns) + "k" + std::to_string(depth)))
      return columns;
  }
  decoder.unsupported();
}

// d, a, b, whether d is added, the signs of a and b, and whether each in memory is transposed.
void decode_multiply(Decoder& decoder) {
  const Element sum = matrix::take_element(decoder);
  const Element factor = matrix::take_element(decoder);
  require(decoder, factor <= Element::kTf32 && factor == matrix::take_element(decoder) &&
                       (sum == Element::kF32 || sum == Element::kF16));
  MultiplyOptions options{};
  options.factor_type = static_cast<unsigned>(factor);
  options.half_sums = sum == Element::kF16;
  options.columns = take_columns(decoder, options.depth());
  options.a_in_registers = decoder.operand(1).kind == ptx::Operand::Kind::kVector;
  options.negate_a = decoder.operand(4).bits != 1;
  options.negate_b = decoder.operand(5).bits != 1;
  if (factor != Element::kTf32) {
    options.a_by_m = !options.a_in_registers && decoder.operand(6).bits != 0;
    options.b_by_n = decoder.operand(options.a_in_registers ? 6 : 7).bits != 0;
  }
  set_options(decoder, options);

  decoder.source(2, Type::kB64);
  decoder.source(3, Type::kPred);
  decoder.source(1, options.a_in_registers ? Type::kB32 : Type::kB64);
  decoder.source(0, Type::kB32);
  decoder.destination(0, Type::kB32);
  Instruction& instruction = decoder.instruction();
  const std::size_t sums = options.columns / (options.half_sums ? 4 : 2);
  require(decoder, instruction.out.size() == sums &&
                       instruction.in.size() == kFactorA + (options.a_in_registers ? 4 : 1) + sums);
  instruction.run = multiply;
  instruction.op = Op::kWgmma;
  instruction.precision = Precision::kTensor;
  instruction.flops = 2 * kRowsPerWarp * options.columns * options.depth() / kWarpSize;
  instruction.memory.space = ptx::Space::kShared;
  instruction.memory.async_proxy = true;
}

// A wait speaks for the whole warpgroup, so its warps first meet at a barrier of their own.
void decode_wait(Decoder& decoder) {
  Instruction& instruction = decoder.instruction();
  instruction.mode = decoder.operand(0).bits;
  instruction.op = Op::kWgmmaWait;
  FunctionBuilder& builder = decoder.builder();
  Instruction barrier;
  barrier.role = Role::kBarrier;
  barrier.mode = kBarrierOfWarpgroup;
  barrier.counted = false;
  barrier.in = {builder.literal(0, false),
                builder.literal(std::uint64_t{kWarpsPerGroup} * kWarpSize, false)};
  builder.emit(barrier);
}

}  // namespace

void decode_wgmma(Decoder& decoder) {
  require(decoder, decoder.take("sync") && decoder.take("aligned"));
  Instruction& instruction = decoder.instruction();
  instruction.role = Role::kMatrix;
  if (decoder.take("mma_async")) {
    decode_multiply(decoder);
  } else if (decoder.take("wait_group")) {
    decode_wait(decoder);
  } else if (decoder.take("commit_group")) {
    instruction.op = Op::kWgmmaCommit;
  } else {
    require(decoder, decoder.take("fence"));
    instruction.op = Op::kWgmmaFence;
  }
}

}  // namespace warpsim::hopper
