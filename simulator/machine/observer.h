// How the machine shows a launch to those who watch it. An observer is told what happens, in the
// one order in which it happens, and has no say in it. It keeps its own state, by the `slot` of a
// block, warp or shared array, the `number` of a frame, or the `site` of an instruction.
#pragma once

#include <cstdint>

#include "machine/events.h"

namespace warpsim {

// A warp is about to run an instruction.
struct Step {
  const Warp& warp;
  const Frame& frame;
  const Instruction& instruction;
  LaneMask path;       // the lanes that have reached it
  LaneMask lanes;      // those of them whose guard holds; there may be none
  std::uint32_t site;  // counts the instructions of all functions that the launch has entered
};

class Observer {
 public:
  virtual ~Observer() = default;

  // The blocks of a cluster start together and end together, in the order of their ranks. A launch
  // that is stopped leaves its running blocks without an end.
  virtual void on_block_start(const Block& /*block*/) {}
  virtual void on_block_end(const Block& /*block*/) {}
  virtual void on_instruction(const Step& /*step*/) {}
  // Made by the instruction that the warp is running. A load or store is shown before its data
  // moves, and an atomic after.
  virtual void on_request(const Request& /*request*/) {}
  virtual void on_event(const MachineEvent& /*event*/) {}
};

}  // namespace warpsim
