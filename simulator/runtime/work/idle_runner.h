// A host may wait for its streams without calling CUDA: for a host function to signal it, or for a
// flag in registered memory. This thread runs the queue once the host has gone quiet.
#pragma once

#include <condition_variable>

#include "runtime/work/host_guard.h"
#include "runtime/work/queue.h"

namespace warpsim {

class IdleRunner {
 public:
  IdleRunner(Context& context, Queue& queue, HostGuard& guard)
      : context_(context), queue_(queue), guard_(guard) {}

  void start();
  // The host is known to be waiting.
  void hurry();

 private:
  [[noreturn]] void loop();

  Context& context_;
  Queue& queue_;
  HostGuard& guard_;
  bool started_ = false, hurried_ = false;
  std::condition_variable_any wake_;
};

}  // namespace warpsim
