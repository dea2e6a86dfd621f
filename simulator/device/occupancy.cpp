#include "device/occupancy.h"

#include <algorithm>

namespace warpsim {
namespace {

constexpr int units_for(int amount, int unit) { return (amount + unit - 1) / unit; }

// Registers go to warps in units of 256, from four equal parts of the multiprocessor.
int warps_that_fit(int available, int registers) {
  constexpr int kUnit = 256;
  constexpr int kParts = 4;
  const int per_thread = registers > 0 ? registers : kAssumedRegisters;
  return available / kParts / kUnit / units_for(kThreadsPerWarp * per_thread, kUnit) * kParts;
}

// Shared memory is carved from the L1 cache in these steps, and always holds one block's.
int carved_out(const DeviceProfile& gpu, int percent, int one_block) {
  const int wanted = std::max(gpu.shared_per_sm * percent / 100, one_block);
  for (const int kibibytes : {8, 16, 32, 64, 100, 132, 164, 196}) {
    if (kibibytes << 10 >= wanted) return std::min(kibibytes << 10, gpu.shared_per_sm);
  }
  return gpu.shared_per_sm;
}

}  // namespace

int largest_block(const DeviceProfile& gpu, int registers) {
  return std::min(gpu.threads_per_block,
                  warps_that_fit(gpu.registers_per_block, registers) * kThreadsPerWarp);
}

int resident_blocks(const DeviceProfile& gpu, int threads, int registers, std::size_t shared_bytes,
                    int carveout) {
  constexpr int kSharedUnit = 128;
  if (threads > largest_block(gpu, registers) ||
      shared_bytes > static_cast<std::size_t>(gpu.opt_in_shared_per_block)) {
    return 0;
  }
  const int warps = units_for(threads, kThreadsPerWarp);
  const int shared = static_cast<int>(shared_bytes) + gpu.reserved_shared_per_block;
  return std::min({gpu.blocks_per_sm, gpu.threads_per_sm / kThreadsPerWarp / warps,
                   warps_that_fit(gpu.registers_per_sm, registers) / warps,
                   carved_out(gpu, carveout, shared) / kSharedUnit /
                       std::max(units_for(shared, kSharedUnit), 1)});
}

}  // namespace warpsim
