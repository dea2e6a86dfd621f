// What all the checks of one launch share: their shadows of the machine, and the faults so far.
#pragma once

#include "machine/launch_context.h"
#include "observers/beside.h"
#include "observers/checks/faults.h"
#include "observers/checks/state.h"

namespace warpsim {

class Watch : public LaunchContext {
 public:
  explicit Watch(const LaunchContext& context)
      : LaunchContext(context), faults(context.request.kernel->name) {}

  FrameShadow& operator[](const Frame& frame) { return frames_[frame.number]; }
  WarpShadow& operator[](const Warp& warp) { return warps_[warp.slot]; }
  BlockShadow& operator[](const Block& block) { return blocks_[block.slot]; }
  ClusterShadow& operator[](const Cluster& cluster) { return clusters_[cluster.slot]; }
  SharedShadow& operator[](const SharedArray& array) {
    SharedShadow& shadow = arrays_[array.slot];
    if (!shadow.in_use) start(array, shadow);
    return shadow;
  }

  // Logs a fault of the warp's current frame. Null when it repeats an earlier one.
  Fault* report(const char* kind, const Warp& warp, const Instruction& instruction,
                const void* object = nullptr) {
    return faults.add(kind, place(place_of(*warp.frame, instruction)), 0, object);
  }

  FaultLog faults;
  const bool is_library_kernel = starts_in_library();  // one of Thrust or CUB

 private:
  [[nodiscard]] bool starts_in_library() const {
    const Place& start = place(request.kernel->entry->code.front().place);
    return start.in_algorithm && start.line_id == 0;
  }
  [[gnu::noinline]] static void start(const SharedArray& array, SharedShadow& shadow) {
    const std::size_t bytes = array.data.size();
    shadow.in_use = true;
    shadow.defined = ByteSet(bytes);
    shadow.pages = Pages(bytes);
    if (array.variable->starts_written) shadow.defined.insert(0, bytes);
  }

  Beside<FrameShadow> frames_;
  Beside<WarpShadow> warps_;
  Beside<BlockShadow> blocks_;
  Beside<ClusterShadow> clusters_;
  Beside<SharedShadow> arrays_;
};

}  // namespace warpsim
