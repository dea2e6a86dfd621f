// A GPU, as data. Those in profiles/ are built in.
#pragma once

#include <cstdint>
#include <map>
#include <stdexcept>
#include <string>
#include <string_view>

namespace warpsim {

constexpr int kThreadsPerWarp = 32;

// A100's multiprocessors and H100's, but only eight, so that a grid sized from them stays cheap.
constexpr const char* kDefaultProfile = "small80";
constexpr const char* kDefaultHopperProfile = "small90";

// Sizes are in bytes.
struct DeviceProfile {
  std::string id;    // "h100"
  std::string name;  // "NVIDIA H100 80GB HBM3"

  int major = 0, minor = 0;  // the compute capability
  int multiprocessors = 0;
  int clock_khz = 0;
  int fp32_to_fp64_ratio = 0;
  int copy_engines = 0;

  std::uint64_t total_memory = 0;
  int memory_clock_khz = 0, memory_bus_bits = 0;
  int l2_size = 0, max_persisting_l2_size = 0, max_policy_window = 0;

  int max_block_x = 0, max_block_y = 0, max_block_z = 0;
  int max_grid_x = 0, max_grid_y = 0, max_grid_z = 0;
  int threads_per_block = 0, registers_per_block = 0;
  int shared_per_block = 0, opt_in_shared_per_block = 0, reserved_shared_per_block = 0;
  int blocks_per_sm = 0, threads_per_sm = 0, registers_per_sm = 0, shared_per_sm = 0;

  // The constants of the timing model. Empty for a GPU that was never measured.
  std::map<std::string, double> timing;

  // 86 for compute capability 8.6.
  [[nodiscard]] int arch() const { return major * 10 + minor; }
};

struct ProfileError : std::runtime_error {
  using std::runtime_error::runtime_error;
};

// Both throw ProfileError. An attribute that a profile need not give is the default profile's.
DeviceProfile parse_profile(std::string_view json);
DeviceProfile load_profile(const std::string& id_or_path);

}  // namespace warpsim
