// What the benchmarks of stage 1 have in common: each step is timed with and without its copies.
#pragma once

#include <vector>

#include "common/bench/bench.h"

namespace warpwise {

// Times `on_cpu(out)`, and makes its result the one that steps must give in `on_device`.
template <typename T, typename Cpu>
void verify_against_cpu(Bench& bench, Output<T>& on_device, double tolerance, Cpu on_cpu) {
  std::vector<T> want(on_device.size());
  bench.cpu([&] { on_cpu(want.data()); });
  bench.verify([&] { on_device.poison(); },
               [&on_device, want, tolerance] { return compare(on_device, want, tolerance); });
}

// The same for steps that deliver to the host. Their time includes all that the host does.
template <typename T, typename Cpu>
void verify_against_cpu(Bench& bench, std::vector<T>& on_host, double tolerance, Cpu on_cpu) {
  std::vector<T> want(on_host.size());
  bench.cpu([&] { on_cpu(want.data()); });
  bench.verify([&] { on_host = poisoned<T>(on_host.size()); },
               [&on_host, want, tolerance] {
                 return compare(HostArray<T>{"result", on_host}, want, tolerance);
               });
  bench.include_launch_time();
}

}  // namespace warpwise
