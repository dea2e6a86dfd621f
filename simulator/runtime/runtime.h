// The parts of the runtime, put together.
#pragma once

#include <utility>

#include "runtime/base/context.h"
#include "runtime/kernels/modules.h"
#include "runtime/kernels/repeats.h"
#include "runtime/streams/streams.h"
#include "runtime/work/host_guard.h"
#include "runtime/work/idle_runner.h"
#include "runtime/work/queue.h"

namespace warpsim {

struct Runtime : Context {
  // `catch_bad_accesses` is called whenever the host's pages are about to be protected.
  Runtime(Settings chosen, void (*catch_bad_accesses)())
      : Context(std::move(chosen)), guard(memory, queue, catch_bad_accesses) {}

  Queue queue{*this, guard};
  HostGuard guard;
  IdleRunner idle_runner{*this, queue, guard};
  Graphs graphs;
  Captures captures{graphs};
  Streams streams{*this, queue, captures};
  Modules modules{memory, settings.gpu};
  Repeats repeats{memory};
  Handles<cudaMemPool_t, Pool> pools{"memory pool", cudaErrorInvalidValue};
};

}  // namespace warpsim
