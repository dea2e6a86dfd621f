// Branches, calls and barriers. These only describe themselves: the scheduler carries them out.
#include "decode/function_builder.h"
#include "decode/source_text.h"
#include "machine/isa/families.h"
#include "machine/meetings.h"
#include "machine/stops.h"

namespace warpsim {
namespace {

using Kind = ptx::Operand::Kind;
using ptx::Type;

Instruction& control(Decoder& decoder, Role role) {
  decoder.take("uni");
  decoder.instruction().role = role;
  return decoder.instruction();
}

void decode_branch(Decoder& decoder) {
  control(decoder, Role::kBranch).target = decoder.builder().label(decoder.operand(0).name);
}

void decode_indexed_branch(Decoder& decoder) {
  auto& tables = decoder.builder().function().jump_tables;
  decoder.take("idx");
  decoder.source(0, Type::kU32);
  control(decoder, Role::kIndexedBranch).target = tables.size();
  tables.push_back(decoder.builder().jump_table(decoder.operand(1).name));
}

// call (results), function, (arguments), prototype; all but the function may be left out.
void decode_call(Decoder& decoder) {
  FunctionBuilder& builder = decoder.builder();
  std::size_t next = 0;
  const auto take_list = [&](std::vector<LocalObject>& objects) {
    if (next >= decoder.operand_count() || decoder.operand(next).kind != Kind::kList) return;
    for (const ptx::Operand& item : decoder.operand(next++).items) {
      objects.push_back(builder.call_parameter(item.name));
    }
  };
  Call call;
  take_list(call.results);
  decoder.source(next++, Type::kU64);
  take_list(call.arguments);
  control(decoder, Role::kCall).target = builder.function().calls.size();
  builder.function().calls.push_back(call);
}

void trap(const WarpContext& context, const Instruction& instruction) {
  const Issuer issuer{context.warp, instruction, first_lane(context.mask)};
  const SourceLine& last_known = context.warp.grid->place(instruction.place).line;
  if (const auto where = find_wmma_on_local_array(*context.warp.frame->function, last_known)) {
    stop_wmma_on_local_array(issuer, *where);
  }
  stop(issuer, LaunchResult::Outcome::kTrap,
       {"trap", "the kernel aborted itself with a trap", "reaches it",
        "Libraries trap when they are misused, as by grid.sync() in a launch that is not "
        "cooperative. So does a WMMA load or store of a thread's own array."});
}

void decode_warp_barrier(Decoder& decoder) {
  if (!decoder.take("sync")) decoder.unsupported();
  decoder.source(0, Type::kB32);
  decoder.instruction().role = Role::kWarpBarrier;
}

void decode_cluster_barrier(Decoder& decoder) {
  const auto half = decoder.take_one_of({"arrive", "wait"});
  if (!half) decoder.unsupported();
  decoder.take("aligned");
  take_ordering(decoder, *half == 0 ? Ordering::kRelease : Ordering::kAcquire);
  control(decoder, Role::kBarrier).mode = kBarrierCluster | (*half == 0 ? kBarrierArriveOnly : 0U);
}

// bar.sync a{, b} and bar.arrive a, b and bar.red.op d, a{, b}, c
void decode_barrier(Decoder& decoder) {
  if (decoder.take("warp")) {
    decode_warp_barrier(decoder);
    return;
  }
  if (decoder.take("cluster")) return decode_cluster_barrier(decoder);
  Instruction& instruction = control(decoder, Role::kBarrier);
  decoder.take("cta");
  if (decoder.take("aligned") || decoder.opcode() == "bar") instruction.mode |= kBarrierAligned;
  if (decoder.take_one_of({"sync", "arrive"}) == 1U) instruction.mode |= kBarrierArriveOnly;
  const std::size_t reduces = decoder.take("red") ? 1 : 0;
  decoder.source(reduces, Type::kU32);
  if (decoder.operand_count() > 2 * reduces + 1) {
    decoder.source(reduces + 1, Type::kU32);
  } else {
    decoder.literal(0, Type::kU32);
  }
  if (reduces == 0) return;
  const auto reduction = decoder.take_one_of({"popc", "and", "or"});
  if (!reduction) decoder.unsupported();
  instruction.mode |= kBarrierCount << *reduction;
  decoder.destination(0, decoder.take_type());
  decoder.source(decoder.operand_count() - 1, Type::kPred);
}

}  // namespace

void add_control(OpcodeTable& table) {
  const Decode decode_trap = [](Decoder& decoder) { control(decoder, Role::kExit).run = trap; };
  table.insert({{"bra", decode_branch},
                {"brx", decode_indexed_branch},
                {"call", decode_call},
                {"ret", [](Decoder& decoder) { control(decoder, Role::kReturn); }},
                {"exit", [](Decoder& decoder) { control(decoder, Role::kExit); }},
                {"trap", decode_trap},
                {"brkpt", decode_trap},
                {"bar", decode_barrier},
                {"barrier", decode_barrier}});
}

}  // namespace warpsim
