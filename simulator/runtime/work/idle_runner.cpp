#include "runtime/work/idle_runner.h"

#include <chrono>
#include <thread>
#include <utility>

#include "runtime/runtime.h"

namespace warpsim {
namespace {

// Long enough that a host which merely forgot to wait is caught first. A host that has waited this
// way once will do so again, and then gets its answer sooner.
constexpr std::chrono::milliseconds kFirstPatience{300}, kLaterPatience{10};

}  // namespace

void IdleRunner::start() {
  if (!std::exchange(started_, true)) std::thread([this] { loop(); }).detach();
}

void IdleRunner::hurry() {
  hurried_ = true;
  wake_.notify_one();
}

void IdleRunner::loop() {
  Runtime& rt = runtime();
  const Entry entry;
  for (auto patience = kFirstPatience;;) {
    const WorkId seen = rt.queue.last_id();
    wake_.wait_for(rt.mutex, patience, [&] { return hurried_; });
    const bool quiet = seen == rt.queue.last_id();
    if (rt.exiting || !(std::exchange(hurried_, false) || quiet)) continue;
    bool queued = false;
    for (const WorkPtr& work : rt.queue.in_flight()) queued |= work->state == Work::State::kQueued;
    patience = queued || !quiet ? kLaterPatience : kFirstPatience;
    if (queued) rt.queue.run_all();
    rt.guard.arm();
  }
}

}  // namespace warpsim
