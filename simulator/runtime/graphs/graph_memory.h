// Memory that a graph allocates. Its address is the same at every launch, and stays reserved for as
// long as any node or queued work refers to it.
#pragma once

#include <memory>

#include "machine/memory/memory.h"

namespace warpsim {

class GraphMemory {
 public:
  GraphMemory(Memory& memory, Buffer& buffer)
      : memory_(memory), buffer_(buffer.shared_from_this()) {
    set_allocated(false);
  }
  GraphMemory(const GraphMemory&) = delete;
  GraphMemory& operator=(const GraphMemory&) = delete;
  // What a launch left allocated outlives its graph, as an ordinary buffer.
  ~GraphMemory() {
    if (!allocated_) memory_.release(*buffer_);
  }

  [[nodiscard]] const Buffer& buffer() const { return *buffer_; }
  // After all that the host has issued so far.
  [[nodiscard]] bool allocated() const { return allocated_; }
  void set_allocated(bool allocated) {
    allocated_ = allocated;
    buffer_->may_outlive = !allocated;
  }

 private:
  Memory& memory_;
  std::shared_ptr<Buffer> buffer_;
  bool allocated_ = false;
};

}  // namespace warpsim
