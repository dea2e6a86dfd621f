// Follows the phases of mbarriers, for tiles.h, and explains a wait on one that never ends.
#pragma once

#include <cstddef>
#include <cstdint>
#include <vector>

#include "machine/warp.h"

namespace warpsim {

// What one thread has just done to an mbarrier.
struct MbarrierChange {
  std::uint32_t expected_bytes = 0, copied_bytes = 0;
  bool starts_phase = false;
};

void note_mbarrier_change(const Issuer& issuer, const std::byte* mbarrier,
                          const MbarrierChange& change);
// `passed` tells what the try_wait or test_wait of these lanes gave.
void note_mbarrier_test(const Issuer& issuer, LaneMask lanes, const std::byte* mbarrier,
                        bool passed);

// When no block can go on: ends the launch with `hang`, if a thread waits for an mbarrier.
void stop_if_at_mbarrier(const std::vector<Block*>& blocks);

}  // namespace warpsim
