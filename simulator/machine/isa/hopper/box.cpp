#include "machine/isa/hopper/box.h"

#include <algorithm>

#include "machine/isa/hopper/swizzle.h"

namespace warpsim::hopper {

std::vector<Piece> pieces_of_box(const TensorMap& map, const Coordinates& corner,
                                 std::uint64_t tile, bool stores) {
  const unsigned element = map.strides[0];
  const unsigned width = map.box[0] * element;
  // A row that is narrower than the swizzle still takes its whole span.
  const unsigned pitch = std::max<unsigned>(width, map.swizzle_bytes);
  const std::uint64_t tensor_width = map.sizes[0] * element;

  std::vector<Piece> pieces;
  TensorMap::ByAxis<std::int64_t> at{};
  for (bool more = true; more; tile += pitch) {
    std::uint64_t row = map.address;
    bool row_inside = true;
    for (unsigned axis = 1; axis < map.rank; ++axis) {
      const std::uint64_t index = corner[axis] + at[axis];  // a negative one becomes huge
      row_inside = row_inside && index < map.sizes[axis];
      row += index * map.strides[axis];
    }
    for (unsigned byte = 0; byte < width; byte += pieces.back().bytes) {
      const std::uint64_t along = std::int64_t{corner[0]} * element + byte;
      const bool straddles = row_inside && along / kPieceBytes == tensor_width / kPieceBytes;
      pieces.push_back({swizzled(tile + byte, map.swizzle_bytes), row + along,
                        straddles && !stores ? element : kPieceBytes,
                        row_inside && along < tensor_width});
    }
    more = false;
    for (unsigned axis = 1; axis < map.rank && !more; ++axis) {
      at[axis] += map.steps[axis];
      more = at[axis] < map.box[axis];
      if (!more) at[axis] = 0;
    }
  }
  return pieces;
}

}  // namespace warpsim::hopper
