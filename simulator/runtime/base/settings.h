// What the WARPSIM_ environment variables set.
#pragma once

#include <cstdint>

#include "device/profile.h"
#include "report/settings.h"

namespace warpsim {

struct Settings : ReportSettings {
  DeviceProfile gpu;
  bool checks = true;
  std::uint64_t seed = 0;
  std::uint64_t max_instructions = 4'000'000'000;  // warp instructions in one launch
  std::uint64_t max_memory = std::uint64_t{4} << 30;

  [[nodiscard]] bool estimates() const { return !gpu.timing.empty(); }
};

// A bad value ends the program with a message and status 2.
Settings settings_from_environment();

}  // namespace warpsim
