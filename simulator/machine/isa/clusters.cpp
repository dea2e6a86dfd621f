// mapa and getctarank, which lead from one block of a cluster to another, and griddepcontrol,
// which does so from one kernel to the next.
#include "decode/function_builder.h"
#include "machine/cluster.h"
#include "machine/isa/families.h"

namespace warpsim {
namespace {

template <class Address>
void map_address(const WarpContext& context, const Instruction& instruction) {
  const Lanes<Address>& addresses = context.registers.at<Address>(instruction.in[0]);
  const Lanes<std::uint32_t>& ranks = context.registers.at<std::uint32_t>(instruction.in[1]);
  Lanes<Address> mapped{};
  for (const unsigned lane : EachLane(context.mask)) {
    mapped[lane] = static_cast<Address>(
        map_to_rank({context.warp, instruction, lane}, addresses[lane], ranks[lane]));
  }
  context.registers.write<Address>(instruction.out[0], mapped, context.mask);
}

void decode_mapa(Decoder& decoder) {
  decoder.take("shared::cluster");
  const ptx::Type type = decoder.take_type();
  decoder.destination(0, type);
  decoder.source(1, type);
  decoder.source(2, ptx::Type::kU32);
  decoder.builder().function().independent_blocks = false;  // its tags are made as it runs
  decoder.instruction().run =
      type == ptx::Type::kU64 ? map_address<std::uint64_t> : map_address<std::uint32_t>;
}

void get_rank(const WarpContext& context, const Instruction& instruction) {
  const Lanes<std::uint64_t>& addresses = context.registers.at<std::uint64_t>(instruction.in[0]);
  Lanes<std::uint32_t> ranks{};
  for (const unsigned lane : EachLane(context.mask)) {
    ranks[lane] = rank_at(context.warp, addresses[lane]);
  }
  context.registers.write<std::uint32_t>(instruction.out[0], ranks, context.mask);
}

void decode_getctarank(Decoder& decoder) {
  decoder.take("shared::cluster");
  decoder.take_type();
  decoder.destination(0, ptx::Type::kU32);
  decoder.source(1, ptx::Type::kU64);
  decoder.instruction().run = get_rank;
}

// The kernel before has always ended here, so only observers have a use for it.
void decode_griddepcontrol(Decoder& decoder) {
  const auto action = decoder.take_one_of({"wait", "launch_dependents"});
  if (!action) decoder.unsupported();
  decoder.instruction().run = do_nothing;
  decoder.instruction().op = *action == 0 ? Op::kDependencyWait : Op::kLaunchTrigger;
}

}  // namespace

void add_clusters(OpcodeTable& table) {
  table.insert({{"mapa", decode_mapa},
                {"getctarank", decode_getctarank},
                {"griddepcontrol", decode_griddepcontrol}});
}

}  // namespace warpsim
