// Shows each event of a launch to the checks that care for it.
#pragma once

#include <cstddef>
#include <cstdint>

#include "machine/warp.h"
#include "observers/checks/async/tiles.h"
#include "observers/checks/bypass.h"
#include "observers/checks/race/detector.h"
#include "observers/checks/undefined/memory.h"
#include "observers/checks/undefined/origins.h"
#include "observers/checks/undefined/registers.h"

namespace warpsim {

class Monitor {
 public:
  explicit Monitor(Grid& grid);

  static void on_block_start(Block& block);
  void on_cluster_start(Cluster& cluster);
  void on_cluster_end(Cluster& cluster);
  static void on_shared_array(SharedArray& array);
  static void on_enter(Frame& frame);
  // An argument or a result is copied from one frame's local memory to another's.
  static void on_pass(Frame& from, std::size_t source, Frame& to, std::size_t destination,
                      std::size_t bytes, LaneMask lanes);
  static void on_result(Frame& frame, const LocalObject& result, unsigned lane);

  // Needed only while a register of the frame is undefined. Returns the lanes that go ahead.
  LaneMask before_instruction(Warp& warp, const Instruction& instruction, LaneMask path_lanes,
                              LaneMask lanes) {
    return registers_.before_instruction(warp, instruction, path_lanes, lanes);
  }

  static void on_branch(Warp& warp, const Instruction& instruction, LaneMask lanes) {
    if (instruction.guard != Instruction::kUnguarded) note_step(warp, instruction, lanes);
  }

  // Loads and stores are shown before their data moves, and atomics after.
  void on_load(const Request& request);
  void on_store(const Request& request);
  void on_atomic(const Request& request);
  void on_fence(const Context& context, const Instruction& instruction);

  void before_meeting(Warp& warp, const Path& path);
  void after_meeting(Warp& warp, const Path& path);
  static void on_warp_sync(Warp& warp, const Instruction& instruction);
  void on_shuffle(const Context& context, const Instruction& instruction,
                  const Lanes<std::uint8_t>& sources) {
    registers_.on_shuffle(context, instruction, sources);
  }

  void on_barrier_arrival(Warp& warp, unsigned number);
  void on_barrier_complete(Block& block, unsigned number);
  void on_cluster_arrival(Warp& warp, const Path& path);
  void on_cluster_barrier_complete(Cluster& cluster) {
    races_.on_cluster_barrier_complete(cluster);
  }
  void on_cluster_wait(Warp& warp) { races_.order().on_cluster_wait(warp); }

  void on_dependency_wait(Warp& warp, LaneMask lanes);
  void on_launch_trigger(Warp& warp, LaneMask lanes);
  // See LaunchResult::releases_early.
  [[nodiscard]] bool releases_early() const { return releases_early_; }

  // Before a copy's loads, before its first store, and before the store with which it lands.
  void before_async_copy() { memory_.start_transfer(); }
  void on_async_copy_start(Warp& warp, PendingCopy& copy);
  void on_async_copy_finish(const PendingCopy& copy);

  // For data that moves with no register between: the taint that the next stores get, and that of
  // the loads since, if all of them were undefined.
  void carry(Taint taint) { memory_.start_transfer(taint); }
  [[nodiscard]] Taint carried() const {
    return memory_.all_undefined() ? memory_.transferred() : Taint{};
  }

  TileGuard& tiles() { return tiles_; }
  void on_wgmma(Warp& warp, const Instruction& instruction);
  // `adds` is false if it ignored its accumulators, and `factors` is what carried() gave for them.
  static void after_wgmma(Warp& warp, const Instruction& instruction, bool adds, Taint factors);
  static void on_wgmma_commit(Warp& warp) { ++warp.shadow.async.committed; }
  void on_wgmma_wait(Warp& warp, std::uint32_t pending);

  void on_launch_end();

 private:
  void on_access(const Request& request);

  Grid& grid_;
  RaceDetector races_;
  TileGuard tiles_;
  Origins origins_;
  RegisterTaints registers_;
  MemoryTaints memory_;
  bool releases_early_ = true;
};

}  // namespace warpsim
