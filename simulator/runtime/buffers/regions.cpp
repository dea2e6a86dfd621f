#include "runtime/buffers/regions.h"

#include "report/fault_text.h"
#include "runtime/buffers/host_arrays.h"
#include "runtime/work/tasks.h"

namespace warpsim {
namespace {

[[noreturn]] void refuse_overrun(const Buffer& buffer, std::int64_t offset, std::size_t bytes,
                                 const std::string& role) {
  Fault fault = host_fault(
      "invalid-copy",
      role + " takes " + counted(bytes, "byte") +
          (offset == 0 ? "" : " from byte " + std::to_string(offset)) + " of " + label(buffer) +
          ", which has " + std::to_string(buffer.size),
      "",
      "Check the size here and at the allocation: both are in bytes. Pointers move in elements.");
  fault.related = history(buffer);
  fail(cudaErrorInvalidValue, fault);
}

}  // namespace

Region checked_region(Runtime& rt, const Place& place, Shape shape, const std::string& role) {
  Region region{address_of(place.pointer), place.row_pitch, place.slice_pitch, nullptr};
  if (shape.empty()) return region;
  if (place.pointer == nullptr) {
    fail(cudaErrorInvalidValue, host_fault("invalid-pointer", role + " is a null pointer", "",
                                           "Allocate it first, and check that this worked."));
  }
  const std::size_t span = region.span(shape);
  Buffer* buffer = rt.memory.find(region.address);
  if (buffer == nullptr) {
    // A variable of the device has a stand-in on the host, and check_direction() names that
    // mistake.
    if (!rt.modules.is_symbol(place.pointer)) check_host_array(place.pointer, span, role);
    return region;
  }
  if (buffer->freed) fail(cudaErrorInvalidValue, use_after_free(*buffer, role));
  if (!buffer->holds(region.address, span)) {
    refuse_overrun(*buffer, static_cast<std::int64_t>(region.address - buffer->address), span,
                   role);
  }
  region.buffer = buffer->shared_from_this();
  return region;
}

Region device_region(Runtime& rt, const Place& place, Shape shape, const std::string& role) {
  Region region = checked_region(rt, place, shape, role);
  if (region.buffer || shape.empty()) return region;
  fail(cudaErrorInvalidValue,
       host_fault("invalid-pointer", role + " is host memory, not device memory", "",
                  rt.modules.is_symbol(place.pointer)
                      ? "Host code gets a __device__ variable's address from cudaGetSymbolAddress."
                      : "Pass a pointer from cudaMalloc: the pointer itself, not its address."));
}

void* in_symbol(Modules& modules, const void* symbol, std::size_t offset, std::size_t bytes) {
  if (bytes == 0) return nullptr;
  const Buffer& variable = modules.variable(symbol, this_thread().device);
  if (!variable.holds(variable.address + offset, bytes)) {
    refuse_overrun(variable, static_cast<std::int64_t>(offset), bytes, "the copy");
  }
  return pointer_to(variable.address + offset);
}

void check_pitch(const Place& place, Shape shape, cudaError_t code) {
  if (place.row_pitch >= shape.width) return;
  fail(code, host_fault("invalid-copy",
                        "rows of " + counted(shape.width, "byte") + " do not fit a pitch of " +
                            std::to_string(place.row_pitch),
                        "", "Widths and pitches are both in bytes; heights are in rows."));
}

bool may_become(Shape old, Shape updated) {
  return old.height == updated.height && old.depth == updated.depth &&
         (rows_of(old) == 1 || old.width == updated.width);
}

}  // namespace warpsim
