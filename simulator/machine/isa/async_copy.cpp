// cp.async. A copy's destination counts as written twice: when it is issued, since a GPU may
// write from then on, and when it is waited for, since a GPU need not have written before.
#include "machine/isa/async_copy.h"

#include <algorithm>
#include <cstring>

#include "machine/access.h"
#include "machine/grid.h"
#include "machine/isa/families.h"
#include "machine/isa/hopper/operations.h"
#include "machine/isa/mbarrier.h"

namespace warpsim {
namespace {

using ptx::Space;
using ptx::Type;

// in: the destination, the source, its offset, and how many bytes to read. Those past that
// number are zero. Instruction::mode is the copy's size.
template <bool kIgnoreSource>
void start_copy(const WarpContext& context, const Instruction& instruction) {
  Warp& warp = context.warp;
  PendingCopy copy{&instruction, context.mask, instruction.mode, addresses_of(context, instruction),
                   warp.committed_groups};
  Addresses sources = context.registers.at<std::uint64_t>(instruction.in[1]);
  Lanes<std::uint32_t> sizes = context.registers.at<std::uint32_t>(instruction.in[3]);
  LaneMask whole = 0;
  for (const unsigned lane : EachLane(context.mask)) {
    sources[lane] += context.registers.at<std::uint64_t>(instruction.in[2])[lane];
    if (kIgnoreSource) sizes[lane] = sizes[lane] != 0 ? 0 : copy.bytes;
    if (sizes[lane] >= copy.bytes) whole |= lane_bit(lane);
  }

  if (whole != 0) {
    load({context.registers, whole, warp}, instruction, Space::kGlobal, sources, copy.bytes,
         copy.values.data());
  }
  for (const unsigned lane : EachLane(context.mask & ~whole)) {
    for (unsigned i = 0; i < sizes[lane]; ++i, ++sources[lane]) {
      Lanes<std::byte> bytes{};
      load({context.registers, lane_bit(lane), warp}, instruction, Space::kGlobal, sources, 1,
           bytes.data());
      copy.values[lane * copy.bytes + i] = bytes[lane];
    }
  }
  copy.serial = warp.grid->instructions;
  warp.grid->announce(event::CopyIssue{warp, copy});
  store(context, instruction, copy.destinations, copy.bytes, copy.values.data());
  warp.copies.push_back(copy);
}

// Completes the copies of all but the newest `pending` committed groups; -1 is all.
void finish_copies(const WarpContext& context, const Instruction& instruction, int pending) {
  Warp& warp = context.warp;
  for (PendingCopy& copy : warp.copies) {
    LaneMask due = 0;
    for (const unsigned lane : EachLane(copy.lanes & context.mask)) {
      const auto age = static_cast<int>(warp.committed_groups[lane] - copy.groups[lane]);
      if (age > pending) due |= lane_bit(lane);
    }
    if (due == 0) continue;
    warp.grid->announce(event::CopyLanding{warp, copy, due});
    store({context.registers, due, warp}, instruction, Space::kShared, copy.destinations,
          copy.bytes, copy.values.data());
    copy.lanes &= ~due;
  }
  const auto done = [](const PendingCopy& copy) { return copy.lanes == 0; };
  warp.copies.erase(std::remove_if(warp.copies.begin(), warp.copies.end(), done),
                    warp.copies.end());
}

void commit_group(const WarpContext& context, const Instruction& /*instruction*/) {
  for (const unsigned lane : EachLane(context.mask)) ++context.warp.committed_groups[lane];
}

void wait_group(const WarpContext& context, const Instruction& instruction) {
  finish_copies(context, instruction, static_cast<int>(instruction.mode));
}

void decode_copy(Decoder& decoder) {
  Instruction& instruction = decoder.instruction();
  const bool hinted = decoder.take("L2::cache_hint");
  take_cache_hints(decoder);
  const std::uint64_t bytes = decoder.operand(2).bits;
  if (!decoder.take("global") || (bytes != 4 && bytes != 8 && bytes != 16)) decoder.unsupported();
  decoder.address(0, decoder.take_space());

  ptx::Operand source;
  source.name = decoder.operand(1).name;
  decoder.source(source, Type::kU64);
  decoder.literal(decoder.operand(1).offset, Type::kU64);
  if (decoder.operand_count() > (hinted ? 4U : 3U)) {
    decoder.source(3, Type::kU32);
  } else {
    decoder.literal(bytes, Type::kU32);
  }
  if (instruction.in.size() != 4) decoder.unsupported();
  instruction.run = decoder.is_predicate(instruction.in[3]) ? start_copy<true> : start_copy<false>;
  instruction.op = Op::kCopy;
  instruction.mode = bytes;
}

void decode_cp(Decoder& decoder) {
  if (!decoder.take("async")) decoder.unsupported();
  if (decoder.take("bulk")) return hopper::decode_bulk(decoder);
  Instruction& instruction = decoder.instruction();
  instruction.role = Role::kAsyncCopy;
  if (decoder.take("commit_group")) {
    instruction.run = commit_group;
  } else if (decoder.take("wait_group")) {
    instruction.run = wait_group;
    instruction.mode = decoder.operand(0).bits;
  } else if (decoder.take("wait_all")) {
    instruction.run = finish_all_copies;
  } else if (decoder.take("mbarrier")) {
    decode_arrive_after_copies(decoder);
  } else {
    decode_copy(decoder);
  }
}

}  // namespace

void finish_all_copies(const WarpContext& context, const Instruction& instruction) {
  finish_copies(context, instruction, -1);
}

void add_async_copies(OpcodeTable& table) { table["cp"] = decode_cp; }

}  // namespace warpsim
