// Bounds for a copy to or from the host's own memory.
#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <string>

namespace warpsim {

// Any thread may call these two, with no lock.
void* remember_heap_block(void* block);
void forget_heap_block(const void* block);

// Fails with `invalid-copy` if the range overruns what it starts in.
void check_host_array(const void* start, std::size_t bytes, const std::string& role);

struct StackFrame {
  std::uint64_t end, function;
};

// Among the calling thread's.
std::optional<StackFrame> stack_frame_holding(std::uint64_t address);

}  // namespace warpsim
