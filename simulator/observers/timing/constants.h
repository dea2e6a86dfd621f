// The measured constants of a GPU's profile. device/calibration/ says what each one is.
#pragma once

#include <string>

#include "device/profile.h"
#include "observers/timing/no_estimate.h"

namespace warpsim::timing {

constexpr unsigned kSchedulers = 4;  // on each multiprocessor, since Maxwell
constexpr unsigned kSectorBytes = 32, kLineBytes = 128;

class Constants {
 public:
  explicit Constants(const DeviceProfile& gpu) : gpu_(gpu) {}

  [[nodiscard]] const DeviceProfile& gpu() const { return gpu_; }

  double operator[](const std::string& name) const {
    const auto found = gpu_.timing.find(name);
    if (found == gpu_.timing.end()) {
      throw NoEstimate("the profile " + gpu_.id + " has no measurement of " + name);
    }
    return found->second;
  }

  // Of the multiprocessors' clock.
  [[nodiscard]] double cycles(double nanoseconds) const {
    return nanoseconds * (*this)["clock_ghz"];
  }
  // What one unit of the named rate takes: a byte of GB/s, or an event of so many a nanosecond.
  [[nodiscard]] double cycles_each(const std::string& rate) const {
    return cycles(1 / (*this)[rate]);
  }

 private:
  const DeviceProfile& gpu_;
};

}  // namespace warpsim::timing
