#include "runtime/host/host_heap.h"

#include <malloc.h>

#include <array>
#include <atomic>

#include "report/fault_text.h"
#include "runtime/base/real_runtime.h"
#include "runtime/buffers/allocator.h"
#include "runtime/runtime.h"

namespace warpsim {
namespace {

// A block takes the place of an older one with the same hash, which is then not checked.
constexpr unsigned kHashBits = 16;
std::array<std::atomic<const void*>, 1U << kHashBits> live_blocks;

std::atomic<const void*>& entry_for(const void* block) {
  return live_blocks[address_of(block) * 0x9e3779b97f4a7c15 >> (64 - kHashBits)];
}

void* remember(void* block) {
  entry_for(block).store(block, std::memory_order_relaxed);
  return block;
}

void forget(const void* block) {
  auto& entry = entry_for(block);
  if (entry.load(std::memory_order_relaxed) == block)
    entry.store(nullptr, std::memory_order_relaxed);
}

void refuse_free(void* pointer) {
  const Entry entry;
  Buffer* buffer = runtime().memory.find(address_of(pointer));
  if (buffer == nullptr) return;
  Fault fault = host_fault("invalid-pointer", "free or delete is given " + label(*buffer), "",
                           how_to_free(buffer->origin));
  fault.where = host_line(capture_trace());
  fault.related = history(*buffer);
  buffer->may_outlive = true;
  runtime().stop(fault);
}

}  // namespace

std::optional<std::size_t> heap_block_size(const void* start) {
  if (start == nullptr || entry_for(start).load(std::memory_order_relaxed) != start) return {};
  return malloc_usable_size(const_cast<void*>(start));
}

}  // namespace warpsim

// A sanitizer has a heap of its own, and its own checks.
#ifndef __SANITIZE_ADDRESS__

WARPSIM_EXPORT void* malloc(std::size_t bytes) noexcept {
  static const auto real = WARPSIM_REAL(malloc);
  return warpsim::remember(real(bytes));
}

WARPSIM_EXPORT void* realloc(void* block, std::size_t bytes) noexcept {
  static const auto real = WARPSIM_REAL(realloc);
  warpsim::forget(block);
  return warpsim::remember(real(block, bytes));
}

WARPSIM_EXPORT void free(void* block) noexcept {
  if (block == nullptr) return;
  static const auto real = WARPSIM_REAL(free);
  if (warpsim::Arena::holds(warpsim::address_of(block))) return warpsim::refuse_free(block);
  warpsim::forget(block);
  real(block);
}

#endif
