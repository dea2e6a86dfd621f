#include "runtime/buffers/host_arrays.h"

#include <malloc.h>
#include <unwind.h>

#include <array>
#include <atomic>

#include "machine/memory/arena.h"

namespace warpsim {
namespace {

// A block takes the place of an older one with the same hash, which is then not checked.
constexpr unsigned kHashBits = 16;
std::array<std::atomic<const void*>, 1U << kHashBits> live_blocks;

std::atomic<const void*>& entry_for(const void* block) {
  return live_blocks[address_of(block) * 0x9e3779b97f4a7c15 >> (64 - kHashBits)];
}

}  // namespace

void* remember_heap_block(void* block) {
  entry_for(block).store(block, std::memory_order_relaxed);
  return block;
}

void forget_heap_block(const void* block) {
  auto& entry = entry_for(block);
  if (entry.load(std::memory_order_relaxed) == block)
    entry.store(nullptr, std::memory_order_relaxed);
}

std::optional<std::size_t> heap_block_size(const void* start) {
  if (start == nullptr || entry_for(start).load(std::memory_order_relaxed) != start) return {};
  return malloc_usable_size(const_cast<void*>(start));
}

bool leaves_stack_frame(const void* start, std::size_t bytes) {
  struct Search {
    std::uint64_t start, frame_begin = 0, frame_end = 0;
  } search{address_of(start)};
  const auto visit = [](_Unwind_Context* frame, void* data) {
    Search& state = *static_cast<Search*>(data);
    const std::uint64_t boundary = _Unwind_GetCFA(frame);
    (boundary > state.start ? state.frame_end : state.frame_begin) = boundary;
    return state.frame_end != 0 ? _URC_END_OF_STACK : _URC_NO_REASON;
  };
  _Unwind_Backtrace(visit, &search);
  return search.frame_begin != 0 && search.frame_end != 0 &&
         bytes > search.frame_end - search.start;
}

}  // namespace warpsim
