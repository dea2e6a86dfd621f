// shfl, vote, match and redux. They run once all members are present, and find each member's
// operand in Warp::exchange.
#include <algorithm>
#include <utility>

#include "machine/isa/families.h"
#include "machine/warp.h"

namespace warpsim {
namespace {

using ptx::Type;

enum class ShuffleMode : std::uint32_t { kUp, kDown, kButterfly, kIndex };

// PTX ISA, "shfl.sync": c holds the clamp, and above it the bits that stay within a segment.
// Returns -1 when the source is out of range.
int source_lane(ShuffleMode mode, int lane, std::uint32_t b, std::uint32_t c) {
  const auto amount = static_cast<int>(b % kWarpSize);
  const auto segment = static_cast<int>((c >> 8) % kWarpSize);
  const int bound = (lane & segment) | (static_cast<int>(c % kWarpSize) & ~segment);
  if (mode == ShuffleMode::kUp) return lane - amount >= bound ? lane - amount : -1;
  int source = (lane & segment) | (amount & ~segment);
  if (mode == ShuffleMode::kDown) source = lane + amount;
  if (mode == ShuffleMode::kButterfly) source = lane ^ amount;
  return source <= bound ? source : -1;
}

void shuffle(const WarpContext& context, const Instruction& instruction) {
  Exchange& exchange = context.warp.exchange;
  const Registers& registers = context.registers;
  Lanes<std::uint8_t>& sources = exchange.sources;
  for (const unsigned lane : EachLane(context.mask)) {
    const int source =
        source_lane(static_cast<ShuffleMode>(instruction.mode), static_cast<int>(lane),
                    registers.at<std::uint32_t>(instruction.in[2])[lane],
                    registers.at<std::uint32_t>(instruction.in[3])[lane]);
    sources[lane] = source >= 0 ? source : lane;
    registers.at<std::uint32_t>(instruction.out[0])[lane] =
        has_lane(exchange.present, sources[lane]) ? exchange.values[sources[lane]] : 0;
    if (instruction.out.size() > 1)
      registers.at<bool>(instruction.out[1])[lane] = source >= 0 ? 1 : 0;
  }
}

LaneMask lanes_holding(const Exchange& exchange, std::uint64_t value) {
  LaneMask lanes = 0;
  for (unsigned lane = 0; lane < kWarpSize; ++lane) {
    lanes |= exchange.values[lane] == value ? kLaneBits[lane] : 0;
  }
  return lanes;
}

// Gives each lane `result(lane, its members that are present)`.
template <class Result>
void give(const WarpContext& context, Slot out, Result result) {
  const Exchange& exchange = context.warp.exchange;
  for (const unsigned lane : EachLane(context.mask)) {
    const LaneMask members = (exchange.members[lane] & exchange.present) | lane_bit(lane);
    context.registers.at<std::uint32_t>(out)[lane] = result(lane, members);
  }
}

void vote(const WarpContext& context, const Instruction& instruction) {
  const LaneMask ayes = ~lanes_holding(context.warp.exchange, 0);
  give(context, instruction.out[0], [&](unsigned /*lane*/, LaneMask members) {
    const LaneMask ballot = ayes & members;
    const std::uint32_t all = ballot == members ? 1 : 0;
    const std::uint32_t any = ballot != 0 ? 1 : 0;
    return std::array{all, any, all | (any ^ 1U), ballot}[instruction.mode];
  });
}

// Instruction::mode is 1 for match.all.
void match(const WarpContext& context, const Instruction& instruction) {
  const Exchange& exchange = context.warp.exchange;
  const auto matches = [&](unsigned lane, LaneMask members) {
    const LaneMask same = lanes_holding(exchange, exchange.values[lane]) & members;
    return instruction.mode == 1 && same != members ? 0 : same;
  };
  give(context, instruction.out[0], matches);
  if (instruction.out.size() < 2) return;
  give(context, instruction.out[1],
       [&](unsigned lane, LaneMask members) { return matches(lane, members) != 0 ? 1 : 0; });
}

template <class T>
void reduce(const WarpContext& context, const Instruction& instruction) {
  const Exchange& exchange = context.warp.exchange;
  LaneMask known = 0;
  std::uint32_t total = 0;
  give(context, instruction.out[0], [&](unsigned /*lane*/, LaneMask members) {
    if (std::exchange(known, members) == members) return total;
    total = exchange.values[first_lane(members)];
    for (const unsigned lane : EachLane(members & (members - 1))) {
      const auto next = static_cast<std::uint32_t>(exchange.values[lane]);
      const bool less = static_cast<T>(next) < static_cast<T>(total);
      total = std::array{total + next, less ? next : total, less ? total : next,
                         total & next, total | next,        total ^ next}[instruction.mode];
    }
    return total;
  });
}

// Each is `op.sync.variant d, a, ..., members`.
void take_operands(Decoder& decoder, std::initializer_list<std::string_view> variants, Role role) {
  const auto variant = decoder.take_one_of(variants);
  if (!variant || !decoder.take("sync")) decoder.unsupported();
  decoder.destination(0, Type::kB32);
  decoder.source(decoder.operand_count() - 1, Type::kB32);
  decoder.instruction().mode = *variant;
  decoder.instruction().role = role;
}

void decode_shuffle(Decoder& decoder) {
  take_operands(decoder, {"up", "down", "bfly", "idx"}, Role::kShuffle);
  decoder.take("b32");
  for (const std::size_t operand : {1, 2, 3}) decoder.source(operand, Type::kB32);
  decoder.instruction().run = shuffle;
}

void decode_vote(Decoder& decoder) {
  take_operands(decoder, {"all", "any", "uni", "ballot"}, Role::kVote);
  decoder.take_type();
  decoder.source(1, Type::kPred);
  decoder.instruction().run = vote;
}

void decode_match(Decoder& decoder) {
  take_operands(decoder, {"any", "all"}, Role::kVote);
  decoder.source(1, decoder.take_type());
  decoder.instruction().run = match;
}

void decode_redux(Decoder& decoder) {
  take_operands(decoder, {"add", "min", "max", "and", "or", "xor"}, Role::kVote);
  const Type type = decoder.take_type();
  if (ptx::is_float(type) || ptx::size_of(type) != 4) decoder.unsupported();
  decoder.source(1, type);
  decoder.instruction().run = ptx::is_signed(type) ? reduce<std::int32_t> : reduce<std::uint32_t>;
}

// The ISA leaves the choice open. An H100 takes the lowest lane.
void elect(const WarpContext& context, const Instruction& instruction) {
  give(context, instruction.out[0],
       [](unsigned /*lane*/, LaneMask members) { return first_lane(members); });
  give(context, instruction.out[1],
       [](unsigned lane, LaneMask members) { return lane == first_lane(members) ? 1 : 0; });
}

void decode_elect(Decoder& decoder) {
  decoder.destination(0, Type::kB32);
  if (!decoder.take("sync") || decoder.instruction().out.size() != 2) decoder.unsupported();
  decoder.source(1, Type::kB32);
  decoder.literal(0, Type::kB32);  // the members bring no value
  decoder.instruction().role = Role::kVote;
  decoder.instruction().run = elect;
}

void active_mask(const WarpContext& context, const Instruction& instruction) {
  Lanes<LaneMask> masks;
  masks.fill(context.mask);
  context.registers.write<LaneMask>(instruction.out[0], masks, context.mask);
}

void decode_active_mask(Decoder& decoder) {
  decoder.take("b32");
  decoder.destination(0, Type::kB32);
  decoder.instruction().run = active_mask;
}

}  // namespace

void add_collectives(OpcodeTable& table) {
  table.insert({{"shfl", decode_shuffle},
                {"vote", decode_vote},
                {"match", decode_match},
                {"redux", decode_redux},
                {"elect", decode_elect},
                {"activemask", decode_active_mask}});
}

}  // namespace warpsim
