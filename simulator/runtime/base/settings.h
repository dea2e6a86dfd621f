// What the WARPSIM_ environment variables set.
#pragma once

#include <cstdint>
#include <string>

namespace warpsim {

struct Settings {
  std::string json_path, profile_path;
  std::uint64_t seed = 0;
  std::uint64_t arch = 80;
  std::uint64_t max_instructions = 4'000'000'000;  // warp instructions in one launch
  std::uint64_t max_memory = std::uint64_t{4} << 30;
  std::uint64_t max_output = std::uint64_t{16} << 20;
  std::uint64_t max_reports = 50;

  [[nodiscard]] bool profiling() const { return !profile_path.empty(); }
};

// A bad value ends the program with a message and status 2.
Settings settings_from_environment();

}  // namespace warpsim
