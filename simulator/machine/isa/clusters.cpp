// mapa and getctarank, which lead from one block of a cluster to another, and griddepcontrol,
// which does so from one kernel to the next.
#include "machine/cluster.h"
#include "machine/grid.h"
#include "machine/isa/families.h"

namespace warpsim {
namespace {

template <class Address>
void map_address(const Context& context, const Instruction& instruction) {
  const Lanes<Address>& addresses = context.registers.at<Address>(instruction.in[0]);
  const Lanes<std::uint32_t>& ranks = context.registers.at<std::uint32_t>(instruction.in[1]);
  Lanes<Address> mapped{};
  for (const unsigned lane : EachLane(context.mask)) {
    mapped[lane] = static_cast<Address>(map_to_rank(context.warp, addresses[lane], ranks[lane]));
  }
  context.registers.write<Address>(instruction.out[0], mapped, context.mask);
}

void decode_mapa(Decoder& decoder) {
  decoder.take("shared::cluster");
  const ptx::Type type = decoder.take_type();
  decoder.destination(0, type);
  decoder.source(1, type);
  decoder.source(2, ptx::Type::kU32);
  decoder.instruction().run =
      type == ptx::Type::kU64 ? map_address<std::uint64_t> : map_address<std::uint32_t>;
}

void get_rank(const Context& context, const Instruction& instruction) {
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

// The kernel before has always ended here. Only the checks have a use for these two.
void wait_for_kernel(const Context& context, const Instruction& /*instruction*/) {
  context.warp.grid->monitor.on_dependency_wait(context.warp, context.mask);
}

void trigger_launch(const Context& context, const Instruction& /*instruction*/) {
  context.warp.grid->monitor.on_launch_trigger(context.warp, context.mask);
}

void decode_griddepcontrol(Decoder& decoder) {
  const auto action = decoder.take_one_of({"wait", "launch_dependents"});
  if (!action) decoder.unsupported();
  decoder.instruction().run = *action == 0 ? wait_for_kernel : trigger_launch;
}

}  // namespace

bool triggers_launch(const Instruction& instruction) { return instruction.run == trigger_launch; }

void add_clusters(OpcodeTable& table) {
  table.insert({{"mapa", decode_mapa},
                {"getctarank", decode_getctarank},
                {"griddepcontrol", decode_griddepcontrol}});
}

}  // namespace warpsim
