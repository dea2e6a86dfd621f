// Where reports go, and how much of them.
#pragma once

#include <cstdint>
#include <string>

namespace warpsim {

struct ReportSettings {
  std::string json_path, profile_path;
  bool estimate_only = false;  // large launches are sampled, and not run
  std::uint64_t max_output = std::uint64_t{16} << 20;
  std::uint64_t max_reports = 50;

  [[nodiscard]] bool profiling() const { return !profile_path.empty(); }
};

}  // namespace warpsim
