#include "observers/checks/undefined/registers.h"

#include <algorithm>

#include "observers/checks/undefined/choices.h"

namespace warpsim {
namespace {

// The lanes in which an `and` or an `or` gives the same whatever its other input is.
LaneMask deciding_lanes(const Frame& frame, const Instruction& instruction, Slot slot) {
  const SlotInfo& info = frame.function->slots[slot];
  const std::uint64_t ones = info.predicate ? 1 : ~std::uint64_t{0} >> (info.wide ? 0 : 32);
  const std::uint64_t deciding = instruction.role == Role::kAnd ? 0 : ones;
  LaneMask lanes = 0;
  for (unsigned lane = 0; lane < kWarpSize; ++lane) {
    const std::uint64_t value = info.wide ? frame.registers().at<std::uint64_t>(slot)[lane]
                                          : frame.registers().at<std::uint32_t>(slot)[lane];
    if (value == deciding) lanes |= lane_bit(lane);
  }
  return lanes;
}

bool has_address(const Instruction& instruction) {
  const Role role = instruction.role;
  return !instruction.in.empty() && ((role >= Role::kLoad && role <= Role::kAsyncCopy) ||
                                     role == Role::kMatrixLoad || role == Role::kMatrixStore);
}

}  // namespace

void RegisterTaints::on_entry(const Frame& frame) {
  FrameShadow& shadow = watch_[frame];
  if (shadow.tainted_slots != 0 || shadow.taints.empty()) {
    shadow.taints.assign(frame.function->slots.size(), {});
  }
  shadow.doubts.clear();
  for (const Slot slot : frame.function->maybe_unassigned) {
    shadow.taints[slot] = {frame.lanes, kNeverAssigned};
  }

  shadow.tainted_slots = frame.function->maybe_unassigned.size();
}

Taint RegisterTaints::read(const Warp& warp, const Instruction& instruction, Slot slot,
                           LaneMask lanes) {
  const Taint taint = watch_[*warp.frame].taints[slot].in(lanes);
  if (!taint || taint.origin != kNeverAssigned || instruction.is_copy) return taint;
  // Libraries work on the spare items of a partial tile, and know what they are doing.
  if (watch_.place(instruction.place).in_algorithm) return {};
  const OriginId origin =
      origins_.add(Origin::Kind::kRegister, warp, instruction, first_lane(taint.lanes));
  return origin == kDefined ? Taint{} : Taint{taint.lanes, origin};
}

void RegisterTaints::write(const Frame& frame, Slot slot, LaneMask lanes, Taint taint) {
  FrameShadow& shadow = watch_[frame];
  Taint& held = shadow.taints[slot];
  shadow.tainted_slots -= held ? 1 : 0;
  Taint fresh = taint.in(taint.origin == kDefined ? 0 : lanes);
  held = fresh |= held.in(~lanes);
  shadow.tainted_slots += held ? 1 : 0;
}

Taint RegisterTaints::read_all(const Warp& warp, const Instruction& instruction, LaneMask lanes) {
  Taint taint;
  for (const Slot slot : instruction.in) taint |= read(warp, instruction, slot, lanes);
  return taint;
}

Taint RegisterTaints::result_of(const Warp& warp, const Instruction& instruction, LaneMask lanes) {
  const Frame& frame = *warp.frame;
  const std::vector<Slot>& in = instruction.in;
  const auto is_tainted = [&](Slot slot) {
    return (watch_[frame].taints[slot].lanes & lanes) != 0;
  };
  if (std::none_of(in.begin(), in.end(), is_tainted)) return {};

  if (instruction.role == Role::kSelect) {
    const LaneMask first = frame.registers().true_lanes(in[2]);
    Taint taint = read(warp, instruction, in[2], lanes);
    taint |= read(warp, instruction, in[0], lanes & first);
    return taint |= read(warp, instruction, in[1], lanes & ~first);
  }
  // Setting a bit-field starts by clearing its bits in whatever the word held. Outside local
  // memory, that is told from picking out the low bits of a value by the mask's top bit.
  if (instruction.role == Role::kAnd && frame.function->slots[in[1]].literal) {
    const Origin::Kind kind = origins_[watch_[frame].taints[in[0]].origin].kind;
    const bool keeps_top = !frame.function->slots[in[1]].wide &&
                           frame.registers().at<std::uint32_t>(in[1])[0] > 0x80000000;
    const bool in_memory = kind == Origin::Kind::kShared || kind == Origin::Kind::kGlobal;
    if (kind == Origin::Kind::kLocal || (in_memory && keeps_top)) return {};
  }
  for (const Slot slot : in) {
    if (instruction.role == Role::kAnd || instruction.role == Role::kOr) {
      lanes &= ~deciding_lanes(frame, instruction, slot) | watch_[frame].taints[slot].lanes;
    } else if (instruction.role == Role::kMerge && !frame.function->slots[slot].literal) {
      lanes &= watch_[frame].taints[slot].lanes;  // partly defined counts as defined, for padding
    }
  }
  return read_all(warp, instruction, lanes);
}

// Where the two sides join, whatever either of them assigns is undefined.
LaneMask RegisterTaints::settle_doubts(const Step& step) {
  FrameShadow& shadow = watch_[step.frame];
  LaneMask doubting = 0;
  for (auto doubt = shadow.doubts.begin(); doubt != shadow.doubts.end();) {
    const Taint joined = doubt->taint.in(step.instruction.pc == doubt->end ? step.path : 0);
    for (std::uint32_t pc = doubt->first; joined && pc < doubt->end; ++pc) {
      for (const Slot out : step.frame.function->code[pc].out) {
        write(step.frame, out, joined.lanes, joined);
      }
    }
    doubt->taint.lanes &= ~joined.lanes;
    doubting |= doubt->taint.lanes;
    shadow.tainted_slots -= doubt->taint ? 0 : 1;
    doubt = doubt->taint ? doubt + 1 : shadow.doubts.erase(doubt);
  }
  return doubting;
}

void RegisterTaints::follow_steering(const Step& step, Taint steering) {
  const Instruction& instruction = step.instruction;
  const std::optional<std::uint32_t> end = instruction.role == Role::kBranch
                                               ? end_of_choice(watch_, step.frame, instruction)
                                               : std::nullopt;
  if (!end) return origins_.report(steering, step.warp, instruction, "decides a branch");
  FrameShadow& shadow = watch_[step.frame];
  shadow.doubts.push_back({instruction.pc, *end, steering});
  ++shadow.tainted_slots;
}

void RegisterTaints::follow(const Step& step) {
  const LaneMask sure = ~settle_doubts(step);
  const Warp& warp = step.warp;
  const Instruction& instruction = step.instruction;
  const LaneMask lanes = step.lanes;
  const Role role = instruction.role;
  const bool computes = role < Role::kLoad || role == Role::kClock;
  Taint steering;
  if (instruction.guard != Instruction::kUnguarded) {
    steering = read(warp, instruction, instruction.guard, step.path);
  }
  if (computes) {
    Taint result = result_of(warp, instruction, lanes);
    result |= steering;
    for (const Slot out : instruction.out) write(*warp.frame, out, lanes | steering.lanes, result);
    return;
  }
  if (role == Role::kIndexedBranch || role == Role::kCall || role == Role::kBarrier) {
    steering |= read_all(warp, instruction, lanes);
  }
  if (steering.in(sure)) follow_steering(step, steering.in(sure));
  if (role == Role::kShuffle || role == Role::kVote || role == Role::kMatrix) return;

  const Taint address =
      has_address(instruction) ? read(warp, instruction, instruction.in[0], lanes & sure) : Taint{};
  const bool looks_up =
      address && reads_maths_table(watch_, step.frame, instruction, first_lane(address.lanes));
  for (const Slot out : instruction.out)
    write(*warp.frame, out, lanes, looks_up ? address : Taint{});
  if (!address || looks_up) return;
  origins_.report(address, warp, instruction, "forms an address");
  undefined_address_ = &instruction;
}

// Accumulators pass through lane by lane. The factors are mixed across the warp, where padding is
// harmless, so they count only when a whole one seems undefined.
void RegisterTaints::multiply_matrices(const Warp& warp, const Instruction& instruction) {
  const std::vector<Slot>& in = instruction.in;
  const std::size_t factors = in.size() - std::min(in.size(), instruction.out.size());
  Taint factor;
  std::size_t undefined = 0;
  for (std::size_t i = 0; i < factors; ++i) {
    const Taint taint = read(warp, instruction, in[i], kAllLanes);
    if (taint.lanes != kAllLanes) continue;
    factor = taint;
    ++undefined;
  }
  for (std::size_t i = 0; i < instruction.out.size(); ++i) {
    Taint result = read(warp, instruction, in[std::min(factors + i, in.size() - 1)], kAllLanes);
    if (3 * undefined >= factors) result |= factor;
    write(*warp.frame, instruction.out[i], kAllLanes, result);
  }
}

void RegisterTaints::before_meeting(const Warp& warp, const Path& path) {
  const Instruction& instruction = path.instruction();
  Taint& exchanged = watch_[warp].exchanged;
  exchanged = exchanged.in(~path.lanes);
  if (watch_[*path.frame].tainted_slots == 0) return;
  if (instruction.role == Role::kMatrix) multiply_matrices(warp, instruction);
  if (instruction.role == Role::kShuffle || instruction.role == Role::kVote) {
    exchanged |= read(warp, instruction, instruction.in[1], path.lanes);
  }
}

void RegisterTaints::after_meeting(const Warp& warp, const Path& path) {
  if (path.instruction().role == Role::kVote) after_vote(warp, path);
  if (path.instruction().role == Role::kShuffle) after_shuffle(warp, path);
}

void RegisterTaints::after_vote(const Warp& warp, const Path& path) {
  const Taint votes = watch_[warp].exchanged.in(warp.exchange.present);
  Taint result{0, votes.origin};
  for (const unsigned lane : EachLane(votes ? path.lanes : 0)) {
    if ((warp.exchange.members[lane] & votes.lanes) != 0) result.lanes |= lane_bit(lane);
  }
  for (const Slot out : path.instruction().out) write(*path.frame, out, path.lanes, result);
}

void RegisterTaints::after_shuffle(const Warp& warp, const Path& path) {
  const Instruction& instruction = path.instruction();
  const Lanes<std::uint8_t>& sources = warp.exchange.sources;
  const Exchange& exchange = warp.exchange;
  Taint result{0, watch_[warp].exchanged.origin};
  LaneMask unanswered = 0;
  for (const unsigned lane : EachLane(path.lanes)) {
    if (!has_lane((exchange.members[lane] & exchange.present) | lane_bit(lane), sources[lane])) {
      unanswered |= lane_bit(lane);
    } else if (has_lane(watch_[warp].exchanged.lanes, sources[lane])) {
      result.lanes |= lane_bit(lane);
    }
  }
  if (unanswered != 0) {
    const unsigned lane = first_lane(unanswered);
    result |= {unanswered, origins_.add(Origin::Kind::kAbsentLane, warp, instruction, lane, nullptr,
                                        sources[lane])};
  }
  write(*warp.frame, instruction.out[0], path.lanes, result);
  if (instruction.out.size() > 1) write(*warp.frame, instruction.out[1], path.lanes, {});
}

}  // namespace warpsim
