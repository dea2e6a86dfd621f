#include "runtime/base/settings.h"

#include <unistd.h>

#include <algorithm>
#include <cctype>
#include <cmath>
#include <cstdio>
#include <cstdlib>
#include <filesystem>
#include <string_view>

namespace warpsim {
namespace {

constexpr int kUsageError = 2;
constexpr std::uint64_t kAny = ~std::uint64_t{0};
constexpr std::uint64_t kMostMemory = std::uint64_t{1} << 38;

[[noreturn]] void refuse(const char* name, const char* value, const std::string& reason) {
  std::fprintf(stderr, "warpsim: %s=%s: %s\n", name, value, reason.c_str());
  _exit(kUsageError);
}

// 4000000000, 4e9, or with K, M or G for powers of 1024.
void read_number(const char* name, std::uint64_t least, std::uint64_t most, std::uint64_t& number) {
  const char* text = std::getenv(name);
  if (text == nullptr || *text == '\0') return;
  char* rest = nullptr;
  long double value = std::strtold(text, &rest);
  const bool has_digits = rest != text;
  const std::size_t unit = std::string_view("KMG").find(static_cast<char>(std::toupper(*rest)));
  if (unit != std::string_view::npos) {
    value = std::ldexp(value, 10 * static_cast<int>(unit + 1));
    ++rest;
  }
  if (!has_digits || *rest != '\0' || value != std::floor(value)) {
    refuse(name, text, "expected a whole number, such as 80, 4e9 or 512M");
  }
  if (value < least) refuse(name, text, "the least it may be is " + std::to_string(least));
  if (value > most) refuse(name, text, "the most it may be is " + std::to_string(most));
  number = static_cast<std::uint64_t>(value);
}

// Absolute, since the program may change its directory.
std::string read_path(const char* name) {
  const char* text = std::getenv(name);
  if (text == nullptr || *text == '\0') return {};
  const std::filesystem::path path = std::filesystem::absolute(text);
  if (std::filesystem::exists(path) && !std::filesystem::is_regular_file(path)) {
    refuse(name, text, "expected the name of an ordinary file");
  }
  if (access(path.parent_path().c_str(), W_OK) != 0) {
    refuse(name, text, "its folder does not exist, or cannot be written to");
  }
  return path;
}

// The default device has as much memory as the simulator may use.
DeviceProfile read_gpu(std::uint64_t max_memory) {
  std::uint64_t arch = 0;
  read_number("WARPSIM_ARCH", 50, 129, arch);
  const char* chosen = std::getenv("WARPSIM_GPU");
  DeviceProfile gpu;
  if (chosen == nullptr || *chosen == '\0') {
    gpu = load_profile(arch >= 90 ? kDefaultHopperProfile : kDefaultProfile);
    gpu.total_memory = max_memory;
  } else {
    try {
      gpu = load_profile(chosen);
    } catch (const ProfileError& error) {
      refuse("WARPSIM_GPU", chosen, error.what());
    }
  }
  if (arch != 0) {
    gpu.major = static_cast<int>(arch / 10);
    gpu.minor = static_cast<int>(arch % 10);
  }
  return gpu;
}

}  // namespace

Settings settings_from_environment() {
  Settings settings;
  settings.json_path = read_path("WARPSIM_JSON");
  settings.profile_path = read_path("WARPSIM_PROFILE");
  std::uint64_t checks = 1;
  read_number("WARPSIM_CHECKS", 0, 1, checks);
  settings.checks = checks != 0;
  std::uint64_t estimate_only = 0;
  read_number("WARPSIM_ESTIMATE_ONLY", 0, 1, estimate_only);
  if (estimate_only != 0) {
    settings.estimate_only = true;
    settings.checks = false;
    settings.max_memory = kMostMemory;
  }
  read_number("WARPSIM_SEED", 0, kAny, settings.seed);
  read_number("WARPSIM_MAX_INSTRUCTIONS", 1, kAny, settings.max_instructions);
  read_number("WARPSIM_MAX_MEMORY", 1, kMostMemory, settings.max_memory);
  read_number("WARPSIM_MAX_OUTPUT", 0, kAny, settings.max_output);
  read_number("WARPSIM_MAX_REPORTS", 1, kAny, settings.max_reports);
  settings.gpu = read_gpu(settings.max_memory);
  if (settings.estimate_only && !settings.estimates()) {
    refuse("WARPSIM_ESTIMATE_ONLY", "1",
           "WARPSIM_GPU must name a profile with times, such as h100");
  }
  settings.max_memory = std::min(settings.max_memory, settings.gpu.total_memory);
  return settings;
}

}  // namespace warpsim
