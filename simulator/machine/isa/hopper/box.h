// Where the elements of a tensor copy's box lie, in global and in shared memory.
#pragma once

#include <cstdint>
#include <vector>

#include "machine/tensor_map.h"

namespace warpsim::hopper {

// At most 16 bytes that move together.
struct Piece {
  std::uint64_t tile = 0;    // the address in shared memory
  std::uint64_t tensor = 0;  // the address at the other end
  unsigned bytes = 0;
  bool inside = true;  // false for elements beyond the tensor's edge
};

using Coordinates = TensorMap::ByAxis<std::int32_t>;

// PTX ISA, "Tiled Mode". The box starts at `corner`, and lies in shared memory from `tile` on.
// A load stops at the last element of a row. An H100's store goes on to the end of that piece.
std::vector<Piece> pieces_of_box(const TensorMap& map, const Coordinates& corner,
                                 std::uint64_t tile, bool stores);

}  // namespace warpsim::hopper
