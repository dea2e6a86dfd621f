// A multiprocessor's load/store unit, with its shared memory and L1 cache, and the copy engine.
#pragma once

#include "observers/timing/far_memory.h"
#include "observers/timing/operation.h"

namespace warpsim::timing {

class LoadStoreUnit {
 public:
  struct Times {
    double read;  // the instruction's operands have been read
    double done;  // its result has arrived, or its store is visible
  };

  // `shared_bytes` is what the resident blocks take from the L1.
  LoadStoreUnit(const Constants& constants, double shared_bytes, FarMemory& far);

  // `lines` are the event's, and `stack` is the first line of the warp's local memory.
  Times serve(const Operation& operation, const Event* event, const Line* lines,
              std::uint64_t stack, double now);
  double copy_in_bulk(const Event& event, const Line* lines, double now);
  // For a wgmma. Returns when they have been read.
  double read_operands(double bytes, double now);

  // When the instructions in its queue will all have started.
  [[nodiscard]] double free() const { return data_.free; }
  [[nodiscard]] double busy_cycles() const { return data_.busy; }
  [[nodiscard]] double conflict_share() const {
    return wavefronts_ > 0 ? conflicts_ / wavefronts_ : 0;
  }

 private:
  Times use_shared(const Operation& operation, const Event& event, double now);
  Times use_l1(const Operation& operation, const Event& event, const Line* lines,
               std::uint64_t base, double now);
  double move(const Operation& operation, const Event& event, Line line, double now);
  Times spill(const Operation& operation, std::uint64_t stack, double now);

  const Constants& constants_;
  FarMemory& far_;
  Cache l1_;
  Server data_, copy_engine_;
  double wavefront_, shared_request_, global_request_, line_, atomic_request_, collision_;
  double shared_latency_, atomic_latency_, l1_latency_;
  double wavefronts_ = 0, conflicts_ = 0;
};

}  // namespace warpsim::timing
