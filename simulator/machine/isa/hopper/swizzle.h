// PTX ISA, "Swizzling Modes": how tensor copies and wgmma spread a tile over the banks.
#pragma once

#include <cstdint>

namespace warpsim::hopper {

// The unit in which both move data.
constexpr unsigned kPieceBytes = 16;

// Pieces change places within each `span` bytes (0, 32, 64 or 128), as the address's row of 128
// bytes says. It is the address that counts, not the offset in the tile.
constexpr std::uint64_t swizzled(std::uint64_t address, unsigned span, unsigned first_row = 0) {
  if (span == 0) return address;
  return address ^ ((address / 128 - first_row) * kPieceBytes & (span - 1));
}

}  // namespace warpsim::hopper
