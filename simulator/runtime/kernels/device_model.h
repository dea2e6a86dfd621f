// The simulated GPU: an A100's multiprocessor, but only eight of them, so that a grid sized from
// the device stays cheap.
#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>

#include "runtime/base/cuda_api.h"
#include "runtime/base/settings.h"
#include "warpsim/warpsim.h"

namespace warpsim {

constexpr int kDeviceCount = 2;
constexpr int kMultiprocessors = 8;
constexpr int kThreadsPerWarp = 32;
constexpr int kMaxThreadsPerBlock = 1024;
constexpr int kMaxThreadsPerMultiprocessor = 2048;
constexpr int kMaxBlocksPerMultiprocessor = 32;
constexpr int kRegistersPerMultiprocessor = 65536;
constexpr int kAssumedRegisters = 32;  // for a program that holds PTX alone
constexpr Extent kMaxBlock = {1024, 1024, 64};
constexpr Extent kMaxGrid = {2147483647, 65535, 65535};
constexpr std::size_t kDefaultSharedPerBlock = std::size_t{48} << 10;
constexpr std::size_t kReservedSharedPerBlock = 1024;
constexpr std::size_t kPitchAlignment = 512;
constexpr int kLeastPriority = 0, kGreatestPriority = -5;

class DeviceModel {
 public:
  explicit DeviceModel(const Settings& settings) : settings_(settings) {}

  [[nodiscard]] std::size_t shared_per_multiprocessor() const;
  [[nodiscard]] std::size_t max_shared_per_block() const {
    return shared_per_multiprocessor() - kReservedSharedPerBlock;
  }
  // The largest block whose registers fit.
  static int max_threads(int registers);
  [[nodiscard]] int resident_blocks(int threads, int registers, std::size_t shared_bytes) const;

  // Empty when there is no such attribute.
  [[nodiscard]] std::optional<int> attribute(cudaDeviceAttr which, int device) const;
  // Fills a cudaDeviceProp as the toolkit that built the program lays it out.
  void describe(int device, void* properties) const;

 private:
  const Settings& settings_;
};

}  // namespace warpsim
