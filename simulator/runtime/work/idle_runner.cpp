#include "runtime/work/idle_runner.h"

#include <chrono>
#include <thread>
#include <utility>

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
  const std::lock_guard lock(context_.mutex);
  this_thread().inside = true;
  for (auto patience = kFirstPatience;;) {
    const WorkId seen = queue_.last_id();
    wake_.wait_for(context_.mutex, patience, [&] { return hurried_; });
    const bool quiet = seen == queue_.last_id();
    if (context_.exiting || !(std::exchange(hurried_, false) || quiet)) continue;
    bool queued = false;
    for (const WorkPtr& work : queue_.in_flight()) queued |= work->state == Work::State::kQueued;
    patience = queued || !quiet ? kLaterPatience : kFirstPatience;
    if (queued) queue_.run_all();
    guard_.arm();
  }
}

}  // namespace warpsim
