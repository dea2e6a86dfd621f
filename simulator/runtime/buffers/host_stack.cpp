#include "runtime/buffers/host_stack.h"

#include <unwind.h>

#include "machine/memory/arena.h"

namespace warpsim {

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
