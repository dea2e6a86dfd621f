// How a warp holds a matrix: which element lies in which lane and register.
#pragma once

#include <array>
#include <cstdint>

#include "decode/decoder.h"

namespace warpsim::matrix {

enum class Element : std::uint8_t { kF16, kBf16, kTf32, kF32, kF64, kS32, kS8, kU8, kS4, kU4, kB1 };

// Single bits are handled 32 at a time, as one element.
unsigned bits_of(Element element);
inline bool is_float(Element element) { return element <= Element::kF64; }
inline ptx::Type register_type(Element element) {
  return element == Element::kF64 ? ptx::Type::kB64 : ptx::Type::kB32;
}

// D (m × n) = A (m × k) B (k × n) + C.
struct Shape {
  std::uint8_t m, n, k;
};

// The first element type among the modifiers, and the position of the shape in a table of them.
Element take_element(Decoder& decoder);
unsigned take_shape(Decoder& decoder);
Shape shape_at(unsigned index);

enum class Use : std::uint8_t { kA, kB, kAccumulator };

// The bits of each element, row by row. The largest is A for m16n8k64.
using Dense = std::array<std::uint64_t, 1024>;

// PTX ISA, "Matrix multiply-accumulate operation using mma instruction". A matrix is cut into tiles
// of eight lines. Four neighbouring lanes share a line, and each holds a run of elements on it. The
// ISA keeps wmma's layouts opaque; on a GPU they are mma's, side by side.
class Fragment {
 public:
  Fragment(Shape shape, Use use, Element element);

  [[nodiscard]] unsigned rows() const { return rows_; }
  [[nodiscard]] unsigned columns() const { return columns_; }
  [[nodiscard]] unsigned bits() const { return bits_; }
  // Of each lane, to hold every element once.
  [[nodiscard]] unsigned register_count() const;
  // Whether the tiles cover the matrix exactly, and it fits a Dense.
  [[nodiscard]] bool is_valid() const;

  void gather(const Registers& registers, const Slot* slots, Dense& matrix) const;
  // Registers past register_count() repeat the first ones, as wmma's do for fp16.
  void scatter(const Dense& matrix, const Registers& registers, const Slot* slots,
               std::size_t count) const;

 private:
  [[nodiscard]] unsigned per_register() const { return bits_ < 32 ? 32 / bits_ : 1; }
  // An element's index in a Dense is the sum of these two.
  [[nodiscard]] unsigned element_offset(unsigned element) const;
  [[nodiscard]] Lanes<unsigned> lane_offsets() const;

  unsigned rows_, columns_, bits_;
  unsigned run_;
  unsigned lines_, line_length_;
  unsigned line_stride_, element_stride_;  // in a Dense
  unsigned stacked_;  // tiles that come below each other before the next beside
};

}  // namespace warpsim::matrix
