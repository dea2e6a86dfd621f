#include "runtime/work/schedule.h"

#include <algorithm>
#include <cmath>

namespace warpsim {

double Engine::place(double start, double duration, double load) {
  constexpr double kFull = 1e-6;
  auto at = loads_.emplace(start, std::prev(loads_.upper_bound(start))->second).first;
  for (double left = duration; left > 0; ++at) {
    const double part = std::min(load, 1 - at->second);
    if (part < kFull) continue;
    const double end = at->first + left * load / part;
    const auto next = std::next(at);
    if (next == loads_.end() || end < next->first) loads_.emplace(end, at->second);
    at->second += part;
    if (next == loads_.end() || end <= next->first) return end;
    left -= (next->first - at->first) * part / load;
  }
  return at->first;
}

void Engine::forget_before(double time) {
  loads_.erase(loads_.begin(), std::prev(loads_.upper_bound(time)));
}

void Schedule::issued(Work& work) {
  using Kind = Operation::Kind;
  work.start_time = host_time_;
  ++waiting_;
  watched_ = watched_ || work.task->is(Kind::kEventRecord);
  if (!context_.settings.estimates()) return;
  // A graph is one call, counted at the empty work that ends it.
  const bool is_event = work.task->is(Kind::kEventRecord) || work.task->is(Kind::kEventWait);
  if (work.task->operation().has_value() != work.from_graph && !is_event) {
    work.start_time = host_time_ = std::max(host_time_, next_call_);
    next_call_ = host_time_ + nanoseconds("launch_host");
  }
}

void Schedule::ran(Work& work) {
  --waiting_;
  for (const WorkPtr& earlier : work.after)
    work.start_time = std::max(work.start_time, earlier->end_time);
  work.end_time = work.start_time + work.duration;
  if (!context_.settings.estimates()) return;
  try {
    work.end_time = work.task->operation() ? estimated_end(work) : work.start_time;
  } catch (const timing::NoEstimate& reason) {
    context_.journal.leave_out(work.task->subject(), reason.what());
  }
}

void Schedule::host_waited_for(const Work& work) {
  host_time_ = std::max({host_time_, next_call_, work.end_time});
  if (waiting_ > 0) return;
  for (Engines& each : engines_) {
    for (Engine* engine : {&each.multiprocessors, &each.upload, &each.download, &each.bus}) {
      engine->forget_before(host_time_);
    }
  }
}

// An event is given the time by which one launch, between two events, exceeds a further one. So
// events around one launch give its estimate.
double Schedule::estimated_end(const Work& work) {
  const Operation& operation = *work.task->operation();
  Engine& multiprocessors = engines_[work.device].multiprocessors;
  const auto bytes = static_cast<double>(operation.bytes);
  switch (operation.kind) {
    case Operation::Kind::kEventRecord:
      return work.start_time + event_nanoseconds();
    case Operation::Kind::kKernel: {
      const char* gap = work.from_graph         ? "graph_node"
                        : work.overlaps.empty() ? "launch_gap"
                                                : "dependent_launch_gap";
      return multiprocessors.place(work.start_time + nanoseconds(gap), work.duration, work.load);
    }
    case Operation::Kind::kLibraryCall:
      return multiprocessors.place(work.start_time + nanoseconds("launch_gap"),
                                   library_nanoseconds(operation), 1);
    case Operation::Kind::kMemset:
      return multiprocessors.place(work.start_time + nanoseconds("memset") - nanoseconds("event"),
                                   bytes / constants_["memset_gbs"], 1);
    case Operation::Kind::kCopy:
      return end_of_copy(work, operation);
    case Operation::Kind::kPrefetch:
      throw timing::NoEstimate("the model does not follow managed memory from place to place");
    default:
      return work.start_time;
  }
}

// At the rate of a large call, or of memory.
double Schedule::library_nanoseconds(const Operation& call) const {
  if (call.rate.empty()) throw timing::NoEstimate("the profile has no rate for this call");
  const bool in_tflops = call.rate.find("_tflops") != std::string::npos;
  return std::max(call.amount / constants_[call.rate] / (in_tflops ? 1e3 : 1),
                  static_cast<double>(call.bytes) / constants_["dram_copy_gbs"]);
}

double Schedule::end_of_copy(const Work& work, const Operation& copy) {
  using Direction = Operation::Direction;
  if (copy.direction == Direction::kHostToHost) return work.start_time;
  const bool up = copy.direction == Direction::kHostToDevice;
  const bool on_device = !up && copy.direction != Direction::kDeviceToHost;
  const std::string name =
      on_device ? "d2d" : std::string(up ? "h2d" : "d2h") + (copy.pinned ? "_pinned" : "_pageable");
  const double rate = constants_[name + "_gbs"];
  const double start = work.start_time + std::max(nanoseconds(name) - nanoseconds("event"), 0.0);
  const double duration = static_cast<double>(copy.bytes) / rate;
  Engines& engines = engines_[work.device];
  if (on_device) return engines.multiprocessors.place(start, duration, 1);
  // Both ways together get less than twice what one gets.
  const double bus_load = std::min(rate / (2 * constants_["duplex_gbs"]), 1.0);
  const double end = (up ? engines.upload : engines.download).place(start, duration, 1);
  return engines.bus.place(end - duration, duration, bus_load);
}

}  // namespace warpsim
