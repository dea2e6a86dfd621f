// Follows undefined values from register to register.
//
// Such a value may be computed with and dropped. It is a fault when it decides a branch or forms
// an address, but see undefined/choices.h; undefined/memory.h has the third case.
#pragma once

#include "machine/observer.h"
#include "observers/checks/undefined/origins.h"
#include "observers/checks/watch.h"

namespace warpsim {

class RegisterTaints {
 public:
  RegisterTaints(Watch& watch, Origins& origins) : watch_(watch), origins_(origins) {}

  void on_entry(const Frame& frame);

  // The taint of a register in `lanes`, as `instruction` reads it.
  Taint read(const Warp& warp, const Instruction& instruction, Slot slot, LaneMask lanes);
  void write(const Frame& frame, Slot slot, LaneMask lanes, Taint taint);

  void on_instruction(const Step& step, const FrameShadow& shadow) {
    undefined_address_ = nullptr;
    if (shadow.tainted_slots != 0) follow(step);
  }
  // Of the instruction that is running.
  [[nodiscard]] bool has_undefined_address(const Instruction& instruction) const {
    return undefined_address_ == &instruction;
  }
  void before_meeting(const Warp& warp, const Path& path);
  void after_meeting(const Warp& warp, const Path& path);

 private:
  void follow(const Step& step);
  // Returns the lanes of the path that are still in doubt.
  LaneMask settle_doubts(const Step& step);
  void follow_steering(const Step& step, Taint steering);
  void after_vote(const Warp& warp, const Path& path);
  void after_shuffle(const Warp& warp, const Path& path);
  Taint read_all(const Warp& warp, const Instruction& instruction, LaneMask lanes);
  Taint result_of(const Warp& warp, const Instruction& instruction, LaneMask lanes);
  void multiply_matrices(const Warp& warp, const Instruction& instruction);

  Watch& watch_;
  Origins& origins_;
  const Instruction* undefined_address_ = nullptr;
};

}  // namespace warpsim
