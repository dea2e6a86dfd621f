#include "runtime/buffers/host_arrays.h"

#include <malloc.h>
#include <unwind.h>

#include <array>
#include <atomic>

#include "machine/memory/arena.h"
#include "report/fault_text.h"
#include "report/host_variables.h"
#include "runtime/base/api_error.h"

namespace warpsim {
namespace {

// A block takes the place of an older one with the same hash, which is then not checked.
constexpr unsigned kHashBits = 16;
std::array<std::atomic<const void*>, 1U << kHashBits> live_blocks;

std::atomic<const void*>& entry_for(const void* block) {
  return live_blocks[address_of(block) * 0x9e3779b97f4a7c15 >> (64 - kHashBits)];
}

[[noreturn]] void refuse_host_overrun(const std::string& role, std::size_t bytes,
                                      const std::string& of, const char* remedy) {
  fail(cudaErrorInvalidValue,
       host_fault("invalid-copy", role + " takes " + counted(bytes, "byte") + of,
                  "a GPU would overrun it with no error", remedy));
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

void check_host_array(const void* start, std::size_t bytes, const std::string& role) {
  const std::uint64_t address = address_of(start);
  if (entry_for(start).load(std::memory_order_relaxed) == start) {
    const std::size_t size = malloc_usable_size(const_cast<void*>(start));
    if (bytes <= size) return;
    refuse_host_overrun(role, bytes, " of a host array that has at most " + std::to_string(size),
                        "Check the size here and at the allocation: malloc takes bytes.");
  }
  if (const auto frame = stack_frame_holding(address)) {
    if (bytes <= frame->end - address) return;
    refuse_host_overrun(
        role, bytes, " of a smaller local variable",
        "Check the size. Pass a pointer itself, not its address, and a vector's data().");
  }
  if (const auto variable = host_variable_at(start)) {
    const std::size_t offset = address - variable->address;
    if (bytes <= variable->bytes - offset) return;
    refuse_host_overrun(
        role, bytes,
        (offset == 0 ? "" : " from byte " + std::to_string(offset)) + " of the host's `" +
            variable->name + "`, which has " + std::to_string(variable->bytes),
        "Check the size, which is in bytes. Pass a pointer itself, not its address.");
  }
  if (is_mapped(address, address + bytes)) return;
  fail(cudaErrorInvalidValue,
       host_fault("invalid-copy",
                  role + " is not " + counted(bytes, "byte") + " of the program's memory", "",
                  "Check that the pointer was set, and that its array is that large."));
}

// The unwinder gives each function's stack pointer, which is where its callee's frame ends.
std::optional<StackFrame> stack_frame_holding(std::uint64_t address) {
  struct Search {
    std::uint64_t address;
    StackFrame frame{};
  } search{address};
  const auto visit = [](_Unwind_Context* context, void* data) {
    auto& [wanted, frame] = *static_cast<Search*>(data);
    if (const std::uint64_t boundary = _Unwind_GetCFA(context); boundary > wanted) {
      frame.end = boundary;
      return _URC_END_OF_STACK;
    }
    frame.function = _Unwind_GetRegionStart(context);
    return _URC_NO_REASON;
  };
  _Unwind_Backtrace(visit, &search);
  if (search.frame.function == 0 || search.frame.end == 0) return std::nullopt;
  return search.frame;
}

}  // namespace warpsim
