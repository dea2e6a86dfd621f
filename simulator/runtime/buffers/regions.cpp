// `invalid-copy` and `invalid-pointer`, for one side of a transfer.

#include "report/fault_text.h"
#include "runtime/buffers/copies.h"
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
    if (const auto size = heap_block_size(place.pointer); size && span > *size) {
      fail(cudaErrorInvalidValue,
           host_fault("invalid-copy",
                      role + " takes " + counted(span, "byte") +
                          " of a host array that has at most " + std::to_string(*size),
                      "a GPU would overrun it with no error",
                      "Check the size here and at the allocation: malloc takes bytes."));
    }
    if (leaves_stack_frame(place.pointer, span)) {
      fail(cudaErrorInvalidValue,
           host_fault("invalid-copy",
                      role + " takes " + counted(span, "byte") + " of a smaller local variable",
                      "a GPU would overrun the stack with no error",
                      "Check the size. Pass a pointer itself, not its address, and a vector's "
                      "data()."));
    }
    if (is_mapped(region.address, region.address + span)) return region;
    fail(cudaErrorInvalidValue,
         host_fault("invalid-copy",
                    role + " is not " + counted(span, "byte") + " of the program's memory", "",
                    "Check that the pointer was set, and that its array is that large."));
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
  const Buffer& variable = modules.variable(symbol, this_thread().device);
  if (!variable.holds(variable.address + offset, bytes)) {
    refuse_overrun(variable, static_cast<std::int64_t>(offset), bytes, "the copy");
  }
  return pointer_to(variable.address + offset);
}

}  // namespace warpsim
