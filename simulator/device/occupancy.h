// How many threads and blocks fit on a multiprocessor.
#pragma once

#include <cstddef>

#include "device/profile.h"

namespace warpsim {

// Stands in for a count of 0 registers, which is that of a program that holds PTX alone.
constexpr int kAssumedRegisters = 32;

// The most threads in a block whose registers fit.
int largest_block(const DeviceProfile& gpu, int registers);
// On one multiprocessor. `carveout` is the per cent of its shared memory that the kernel prefers.
int resident_blocks(const DeviceProfile& gpu, int threads, int registers, std::size_t shared_bytes,
                    int carveout = 100);

}  // namespace warpsim
