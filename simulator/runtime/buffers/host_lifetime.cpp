#include "runtime/buffers/host_lifetime.h"

#include <atomic>
#include <mutex>

namespace warpsim {
namespace {

std::recursive_mutex watch_mutex;  // free() takes it, and whoever holds it may free
std::atomic<std::size_t> watch_count{0};

}  // namespace

HostLifetime::Watched& HostLifetime::watched() {
  static auto& all = *new Watched;
  return all;
}

HostLifetime::HostLifetime(std::uint64_t address)
    : address_(address), frame_(stack_frame_holding(address)) {
  const std::lock_guard lock(watch_mutex);
  entry_ = watched().emplace(address, this);
  ++watch_count;
}

HostLifetime::~HostLifetime() {
  const std::lock_guard lock(watch_mutex);
  --watch_count;
  watched().extract(entry_);  // so that the map is whole again before its node is freed
}

bool HostLifetime::any() { return watch_count.load(std::memory_order_relaxed) != 0; }

void HostLifetime::note_free(std::uint64_t begin, std::size_t bytes) {
  const std::lock_guard lock(watch_mutex);
  for (auto it = watched().lower_bound(begin); it != watched().end() && it->first < begin + bytes;
       ++it) {
    if (!it->second->ended_at_) it->second->ended_at_ = capture_trace();
  }
}

void HostLifetime::look_at_stack() {
  if (!frame_ || thread_ != std::this_thread::get_id()) return;
  const std::optional<StackFrame> now = stack_frame_holding(address_);
  if (now && now->end == frame_->end && now->function == frame_->function) return;
  const std::lock_guard lock(watch_mutex);
  if (!ended_at_) ended_at_ = capture_trace();
}

std::optional<Trace> HostLifetime::ended_at() const {
  const std::lock_guard lock(watch_mutex);
  return ended_at_;
}

}  // namespace warpsim
