// A warp's access to one object, checked for bounds: what the checks and counters are shown.
#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>

#include "machine/launch.h"
#include "machine/shape.h"

namespace warpsim {

struct Frame;
struct SharedArray;

// The object that an address was derived from.
struct Target {
  [[nodiscard]] bool holds(std::uint64_t first, std::uint64_t bytes) const {
    return first - address <= size && bytes <= size - (first - address);
  }

  ptx::Space space = ptx::Space::kGlobal;  // never kGeneric; kParam is the kernel's parameters
  std::uint64_t address = 0;               // of its first byte, as the instruction would name it
  std::size_t size = 0;                    // 0 unless it may be used
  std::byte* data = nullptr;
  std::size_t lane_stride = 0;  // in local memory each lane has its own copy
  Allocation* allocation = nullptr;
  SharedArray* shared = nullptr;
  Frame* frame = nullptr;
};

struct Request {
  [[nodiscard]] std::size_t offset_of(unsigned lane) const {
    return offset + shape->offsets[lane] + lane * target.lane_stride;
  }
  [[nodiscard]] std::byte* data_of(unsigned lane) const { return target.data + offset_of(lane); }
  [[nodiscard]] const std::byte* value_of(unsigned lane) const {
    return values + std::size_t{lane} * shape->bytes;
  }

  Warp& warp;
  const Instruction& instruction;
  AccessKind kind;
  const Target& target;
  const std::shared_ptr<Shape>& shape;  // never changed while someone else holds it
  std::size_t offset;                   // of the lowest address, in the target
  const std::byte* values;              // for a store
};

}  // namespace warpsim
