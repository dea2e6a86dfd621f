// A warp's access to one object, checked for bounds: what observers are shown.
#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>

#include "machine/memory/allocation.h"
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
  // In global memory, as the program sees it. Elsewhere, see decode/windows.h.
  [[nodiscard]] std::uint64_t address_of(unsigned lane) const {
    return target.address + offset + shape->offsets[lane];
  }
  [[nodiscard]] std::byte* data_of(unsigned lane) const { return target.data + offset_of(lane); }
  [[nodiscard]] const std::byte* value_of(unsigned lane) const {
    return values + std::size_t{lane} * shape->bytes;
  }

  // False for what is the simulator's own doing: arguments, printf's reads, a copy's landing.
  [[nodiscard]] bool is_traffic() const {
    const bool lands = instruction.role == Role::kAsyncCopy && instruction.op == Op::kOther;
    return !lands && instruction.role != Role::kCall &&
           instruction.memory.space != ptx::Space::kParam;
  }

  const Warp& warp;
  const Instruction& instruction;
  AccessKind kind;
  const Target& target;
  const std::shared_ptr<AccessShape>& shape;  // never changed while someone else holds it
  std::size_t offset;                         // of the lowest address, in the target
  const std::byte* values;                    // that a store writes, or that an atomic has found
  std::uint32_t site;                         // see Step
  // Which factor of a wgmma, or which piece of a bulk copy. A store carries what its part loaded.
  std::uint32_t part;
  bool continues;  // the one before: the lanes of one instruction reached several objects
};

}  // namespace warpsim
