// Follows undefined values from register to register.
//
// Such a value may be computed with and dropped. It is a fault when it decides a branch or forms
// an address; undefined/memory.h has the third case.
#pragma once

#include "machine/warp.h"
#include "observers/checks/undefined/origins.h"

namespace warpsim {

class RegisterTaints {
 public:
  RegisterTaints(Grid& grid, Origins& origins) : grid_(grid), origins_(origins) {}

  static void on_enter(Frame& frame);

  // The taint of a register in `lanes`, as `instruction` reads it.
  Taint read(Warp& warp, const Instruction& instruction, Slot slot, LaneMask lanes);
  static void write(Frame& frame, Slot slot, LaneMask lanes, Taint taint);

  // Returns `lanes` less those whose address is undefined.
  LaneMask before_instruction(Warp& warp, const Instruction& instruction, LaneMask path_lanes,
                              LaneMask lanes);
  void before_meeting(Warp& warp, const Path& path);
  static void on_vote(Warp& warp, const Path& path);
  void on_shuffle(const Context& context, const Instruction& instruction,
                  const Lanes<std::uint8_t>& sources);

 private:
  Taint read_all(Warp& warp, const Instruction& instruction, LaneMask lanes);
  Taint result_of(Warp& warp, const Instruction& instruction, LaneMask lanes);
  void multiply_matrices(Warp& warp, const Instruction& instruction);

  Grid& grid_;
  Origins& origins_;
};

}  // namespace warpsim
