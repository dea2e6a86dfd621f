// ldmatrix, stmatrix and movmatrix, on tiles of 8 × 8 elements of 16 bits. Lane i holds the
// elements 2i and 2i + 1 of a tile, counted row by row.
#include <array>
#include <cstdint>

#include "decode/options.h"
#include "machine/access.h"
#include "machine/isa/matrix/operations.h"

namespace warpsim::matrix {
namespace {

constexpr unsigned kSide = 8;
constexpr unsigned kRowBytes = 16;

using Tile = Lanes<std::uint32_t>;

Tile transposed(const Tile& tile) {
  using Elements = std::array<std::uint16_t, kSide * kSide>;
  const auto from = bit_cast<Elements>(tile);
  Elements to;
  for (unsigned i = 0; i < to.size(); ++i) to[i] = from[i % kSide * kSide + i / kSide];
  return bit_cast<Tile>(to);
}

// Each lane gives the address of one row, so a tile takes eight lanes.
template <bool kTranspose>
void run_ldmatrix(const WarpContext& context, const Instruction& instruction) {
  const std::size_t count = instruction.out.size();
  const WarpContext rows{context.registers, kAllLanes >> (kWarpSize - kSide * count), context.warp};
  std::array<Tile, 4> tiles{};
  load(rows, instruction, addresses_of(context, instruction), kRowBytes, tiles.data());
  for (std::size_t i = 0; i < count; ++i) {
    context.registers.at<std::uint32_t>(instruction.out[i]) =
        kTranspose ? transposed(tiles[i]) : tiles[i];
  }
}

template <bool kTranspose>
void run_stmatrix(const WarpContext& context, const Instruction& instruction) {
  const std::size_t count = instruction.in.size() - 1;
  const WarpContext rows{context.registers, kAllLanes >> (kWarpSize - kSide * count), context.warp};
  std::array<Tile, 4> tiles{};
  for (std::size_t i = 0; i < count; ++i) {
    const Tile& tile = context.registers.at<std::uint32_t>(instruction.in[1 + i]);
    tiles[i] = kTranspose ? transposed(tile) : tile;
  }
  store(rows, instruction, addresses_of(context, instruction), kRowBytes, tiles.data());
}

void run_movmatrix(const WarpContext& context, const Instruction& instruction) {
  const Registers& registers = context.registers;
  registers.at<std::uint32_t>(instruction.out[0]) =
      transposed(registers.at<std::uint32_t>(instruction.in[0]));
}

}  // namespace

void decode_ldmatrix(Decoder& decoder) {
  const auto count = decoder.take_one_of({"x1", "x2", "x4"});
  if (!count || !decoder.take("m8n8") || !decoder.take("b16")) decoder.unsupported();
  Instruction& instruction = decoder.instruction();
  instruction.role = Role::kMatrixLoad;
  instruction.run = decoder.take("trans") ? run_ldmatrix<true> : run_ldmatrix<false>;
  decoder.destination(0, ptx::Type::kB32);
  decoder.address(1, decoder.take_space());
  require(decoder, instruction.out.size() == 1U << *count);
}

void decode_stmatrix(Decoder& decoder) {
  const auto count = decoder.take_one_of({"x1", "x2", "x4"});
  if (!count || !decoder.take("m8n8") || !decoder.take("b16")) decoder.unsupported();
  Instruction& instruction = decoder.instruction();
  instruction.role = Role::kMatrixStore;
  instruction.run = decoder.take("trans") ? run_stmatrix<true> : run_stmatrix<false>;
  decoder.address(0, decoder.take_space());
  decoder.source(1, ptx::Type::kB32);
  require(decoder, instruction.in.size() == 1 + (1U << *count));
}

void decode_movmatrix(Decoder& decoder) {
  require(decoder, decoder.take("m8n8") && decoder.take("trans") && decoder.take("b16"));
  Instruction& instruction = decoder.instruction();
  instruction.role = Role::kMatrix;
  instruction.run = run_movmatrix;
  decoder.destination(0, ptx::Type::kB32);
  decoder.source(1, ptx::Type::kB32);
  require(decoder, instruction.out.size() == 1 && instruction.in.size() == 1);
}

}  // namespace warpsim::matrix
