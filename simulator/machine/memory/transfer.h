// Copies and fills of up to three dimensions.
#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>

#include "machine/memory/footprint.h"

namespace warpsim {

// What the host gets for a byte of device memory that was never written: a NaN in every format.
constexpr unsigned char kPoison = 0xff;

struct Shape {
  std::size_t width = 0;  // in bytes
  std::size_t height = 1, depth = 1;

  [[nodiscard]] std::size_t bytes() const { return width * height * depth; }
  [[nodiscard]] bool empty() const { return width == 0 || height == 0 || depth == 0; }
};

// One side of a transfer.
struct Region {
  std::uint64_t address = 0;
  std::size_t row_pitch = 0, slice_pitch = 0;
  std::shared_ptr<Buffer> buffer;  // null for pageable host memory

  // From its first byte to just past its last; the largest size_t when that overflows.
  [[nodiscard]] std::size_t span(Shape shape) const;
  [[nodiscard]] bool on_device() const { return buffer && !buffer->host_visible(); }
};

// Bytes that were never written stay so in device memory, and become kPoison on the host.
void copy(const Region& to, const Region& from, Shape shape);
// Repeats the low `value_bytes` bytes of `value` along each row.
void fill(const Region& to, Shape shape, std::uint32_t value, unsigned value_bytes);
// Nothing for pageable memory.
Footprint footprint_of(const Region& region, Shape shape, AccessKind kind);

}  // namespace warpsim
