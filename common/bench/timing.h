// How work is timed, the same for steps and peers.
#pragma once

#include <functional>
#include <stdexcept>

#include "common/bench/results.h"

namespace warpwise {

// Queues a kernel that reads a buffer several times the size of the L2 cache. That leaves the
// cache cold, and clean: writing the buffer would leave the next kernel dirty lines to write back.
void flush_l2();

Timing time_on_gpu(const std::function<void()>& before_each, const std::function<void()>& body,
                   bool include_launch_time);

struct NoEstimate : std::runtime_error {
  using std::runtime_error::runtime_error;
};

// One call, between events that return estimates. The simulator records that call alone.
Timing time_on_simulator(const std::function<void()>& body, bool include_launch_time);

Timing time_on_cpu(const std::function<void()>& body, double share);

}  // namespace warpwise
