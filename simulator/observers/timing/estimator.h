// Estimates what launches of one kernel would take on a GPU. docs/estimates.md has the method.
#pragma once

#include <map>
#include <memory>
#include <vector>

#include "machine/launch.h"
#include "observers/timing/buffer_use.h"

namespace warpsim::timing {

struct Finding {
  std::shared_ptr<const Estimate> estimate;
  BufferUse use;
  double work = 0;  // of the whole launch; see meter.h
};

// Its calls throw NoEstimate.
class Estimator {
 public:
  Estimator(const DeviceProfile& gpu, const Kernel& kernel, Sass sass, int registers);

  // Call it before the launch runs. It leaves memory as it finds it.
  Finding estimate(const LaunchRequest& request, AddressSpace& memory);
  // A quick look at the buffers whose values the estimate would depend on.
  Allocations steering(LaunchRequest request, AddressSpace& memory);

 private:
  struct Earlier {
    std::vector<std::byte> parameters;
    double signature;
    Finding finding;
    std::uint64_t repeats = 0;
  };

  Constants constants_;
  Code code_;
  int registers_;
  std::map<std::vector<std::uint64_t>, std::vector<Earlier>> earlier_;  // by the launch's shape
};

}  // namespace warpsim::timing
