// mov, and conversions between address spaces.
#include "decode/function_builder.h"
#include "decode/lanewise.h"
#include "decode/windows.h"
#include "machine/cluster.h"
#include "machine/isa/families.h"

namespace warpsim {
namespace {

template <class T>
T same(T value) {
  return value;
}

// Instruction::mode is the width of a piece, in bits.
template <class Whole>
void pack(const WarpContext& context, const Instruction& instruction) {
  const std::uint32_t piece_mask = ~0U >> (32 - instruction.mode);
  Lanes<Whole> whole{};
  for (std::size_t i = 0; i < instruction.in.size(); ++i) {
    const Lanes<std::uint32_t>& piece = context.registers.at<std::uint32_t>(instruction.in[i]);
    for (unsigned lane = 0; lane < kWarpSize; ++lane) {
      whole[lane] |= static_cast<Whole>(piece[lane] & piece_mask) << (i * instruction.mode);
    }
  }
  context.registers.write<Whole>(instruction.out[0], whole, context.mask);
}

template <class Whole>
void unpack(const WarpContext& context, const Instruction& instruction) {
  const std::uint32_t piece_mask = ~0U >> (32 - instruction.mode);
  const Lanes<Whole> whole = context.registers.at<Whole>(instruction.in[0]);
  for (std::size_t i = 0; i < instruction.out.size(); ++i) {
    Lanes<std::uint32_t> piece;
    for (unsigned lane = 0; lane < kWarpSize; ++lane) {
      piece[lane] = (whole[lane] >> (i * instruction.mode)) & piece_mask;
    }
    context.registers.write<std::uint32_t>(instruction.out[i], piece, context.mask);
  }
}

void copy_halves(const WarpContext& context, const Instruction& instruction) {
  const Registers& registers = context.registers;
  for (const std::size_t half : {0, 1}) {
    registers.write<std::uint64_t>(instruction.out[half],
                                   registers.at<std::uint64_t>(instruction.in[half]), context.mask);
  }
}

void decode_mov_of_128_bits(Decoder& decoder) {
  const auto type_of = [&](std::size_t index) {
    return decoder.operand(index).items.empty() ? ptx::Type::kB128 : ptx::Type::kB64;
  };
  decoder.destination(0, type_of(0));
  decoder.source(1, type_of(1));
  Instruction& instruction = decoder.instruction();
  if (instruction.in.size() != 2 || instruction.out.size() != 2) decoder.unsupported();
  instruction.run = copy_halves;
  instruction.role = Role::kMerge;
}

void decode_mov(Decoder& decoder) {
  const ptx::Type type = decoder.take_type();
  if (type == ptx::Type::kB128) return decode_mov_of_128_bits(decoder);
  const bool wide = ptx::size_of(type) == sizeof(std::uint64_t);
  const std::size_t parts = decoder.operand(0).items.size();
  const std::size_t pieces = decoder.operand(1).items.size();
  Instruction& instruction = decoder.instruction();
  decoder.destination(0, parts > 1 ? ptx::Type::kB32 : type);
  decoder.source(1, pieces > 1 ? ptx::Type::kB32 : type);
  if (instruction.in.empty() || instruction.out.empty()) decoder.unsupported();
  if (parts <= 1 && pieces <= 1) {
    instruction.run = wide ? kLanewise<same<std::uint64_t>> : kLanewise<same<std::uint32_t>>;
    instruction.is_copy = true;
    return;
  }
  instruction.mode = 8 * ptx::size_of(type) / std::max(parts, pieces);
  if ((parts > 1 && pieces > 1) || instruction.mode < 8) decoder.unsupported();
  if (pieces > 1) {
    instruction.run = wide ? pack<std::uint64_t> : pack<std::uint32_t>;
    instruction.role = Role::kMerge;
  } else {
    instruction.run = wide ? unpack<std::uint64_t> : unpack<std::uint32_t>;
  }
}

std::uint64_t shift_window(std::uint64_t address, std::uint64_t by) { return address + by; }

void decode_cvta(Decoder& decoder) {
  const bool from_generic = decoder.take("to");
  const std::uint64_t window = window_of(decoder.take_space());
  if (decoder.take_type() != ptx::Type::kU64) decoder.unsupported();
  decoder.destination(0, ptx::Type::kU64);
  decoder.source(1, ptx::Type::kU64);
  decoder.literal(from_generic ? -window : window, ptx::Type::kU64);
  decoder.instruction().run = kLanewise<shift_window>;
  decoder.instruction().is_copy = true;
}

bool is_in_space(std::uint64_t address, Mode space) {
  return space_of(address) == static_cast<ptx::Space>(space.bits);
}

void is_in_own_block(const WarpContext& context, const Instruction& instruction) {
  for (const unsigned lane : EachLane(context.mask)) {
    const std::uint64_t address = context.registers.at<std::uint64_t>(instruction.in[0])[lane];
    const bool own = space_of(address) == ptx::Space::kShared &&
                     rank_at(context.warp, address) == context.warp.block->rank;
    context.registers.at<bool>(instruction.out[0])[lane] = own ? 1 : 0;
  }
}

void decode_isspacep(Decoder& decoder) {
  decoder.instruction().mode = static_cast<std::uint32_t>(decoder.take_space());
  decoder.destination(0, ptx::Type::kPred);
  decoder.source(1, ptx::Type::kU64);
  decoder.instruction().run =
      decoder.instruction().memory.own_block_only ? is_in_own_block : kLanewise<is_in_space>;
}

}  // namespace

void add_moves(OpcodeTable& table) {
  table.insert({{"mov", decode_mov}, {"cvta", decode_cvta}, {"isspacep", decode_isspacep}});
}

}  // namespace warpsim
