// The program's malloc and free pass through here, to catch a copy that overruns a host array or
// outlives it, and memory of CUDA's that is given to free or delete.
#include <malloc.h>

#include <cstdlib>

#include "report/fault_text.h"
#include "runtime/base/real_runtime.h"
#include "runtime/buffers/allocator.h"
#include "runtime/buffers/host_arrays.h"
#include "runtime/buffers/host_lifetime.h"
#include "runtime/host/entry.h"

namespace warpsim {
namespace {

[[maybe_unused]] void end_life_of(void* block) {
  forget_heap_block(block);
  if (HostLifetime::any()) HostLifetime::note_free(address_of(block), malloc_usable_size(block));
}

[[maybe_unused]] void refuse_free(void* pointer) {
  const Entry entry;
  Buffer* buffer = entry.rt.memory.find(address_of(pointer));
  if (buffer == nullptr) return;
  Fault fault = host_fault("invalid-pointer", "free or delete is given " + label(*buffer), "",
                           how_to_free(buffer->origin));
  fault.where = host_line(capture_trace());
  fault.related = history(*buffer);
  buffer->may_outlive = true;
  entry.rt.stop(fault);
}

}  // namespace

}  // namespace warpsim

// A sanitizer has a heap of its own, and its own checks.
#ifndef __SANITIZE_ADDRESS__

WARPSIM_EXPORT void* malloc(std::size_t bytes) noexcept {
  static const auto real = WARPSIM_REAL(malloc);
  return warpsim::remember_heap_block(real(bytes));
}

WARPSIM_EXPORT void* realloc(void* block, std::size_t bytes) noexcept {
  static const auto real = WARPSIM_REAL(realloc);
  warpsim::end_life_of(block);
  return warpsim::remember_heap_block(real(block, bytes));
}

WARPSIM_EXPORT void free(void* block) noexcept {
  if (block == nullptr) return;
  static const auto real = WARPSIM_REAL(free);
  if (warpsim::Arena::holds(warpsim::address_of(block))) return warpsim::refuse_free(block);
  warpsim::end_life_of(block);
  real(block);
}

#endif
