// What the host puts on a stream.
#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "machine/memory/footprint.h"
#include "report/timeline.h"
#include "runtime/base/cuda_api.h"

namespace warpsim {

class Queue;
struct Work;
using WorkPtr = std::shared_ptr<Work>;
using Works = std::vector<WorkPtr>;

// Something to do, with its arguments checked. A graph issues one task many times. This base does
// nothing: it only passes the order of other work on.
class Task {
 public:
  explicit Task(std::optional<Operation> operation = {}) : operation_(std::move(operation)) {}
  virtual ~Task() = default;

  // How a recording shows it.
  [[nodiscard]] const std::optional<Operation>& operation() const { return operation_; }
  [[nodiscard]] bool is(Operation::Kind kind) const {
    return operation_ && operation_->kind == kind;
  }
  // How a report names it: "the copy".
  [[nodiscard]] virtual std::string subject() const { return {}; }
  // Fills in what is known of the work before it runs.
  virtual void prepare(Work& /*work*/) const {}
  virtual void run(Work& /*work*/) const {}
  // In place of run(), once a kernel has died on the device.
  virtual void skip(Work& /*work*/, cudaError_t /*error*/) const {}
  // Whether an executable graph lets it take the place of a task of its own kind.
  [[nodiscard]] virtual bool can_replace(const Task& /*old*/) const { return true; }

 private:
  std::optional<Operation> operation_;
};

using TaskPtr = std::shared_ptr<const Task>;

// For each of the queue's lanes, the latest work in it that comes before some point.
using Clock = std::vector<WorkId>;

// One issue of a task.
struct Work {
  enum class State : std::uint8_t { kQueued, kRunning, kDone };

  TaskPtr task;
  Trace trace;
  int device = 0, stream = 0;
  bool from_graph = false;
  Works after;  // until it has run

  Queue* queue = nullptr;  // that it was issued to
  WorkId id = 0;
  Clock clock;  // this work included
  State state = State::kQueued;
  // Work is in flight until the host has waited for it, even if the simulator has run it.
  bool in_flight = true;
  bool polled = false;  // the host has asked once whether it is done
  Works rivals;         // work that nothing orders with this; until it has run

  Footprint footprint;  // a kernel's is known once it has run
  std::vector<std::shared_ptr<Buffer>>
      in_reach;  // the host-visible buffers that a kernel may touch
  bool wants_footprint = false, wants_estimate = false;
  bool open_to_host = false;  // the host may touch its memory with no further report

  // For a dependent launch: the kernels that may still be running when it starts.
  Works overlaps;
  bool has_dependent = false;
  bool triggers = false;        // it lets its dependent start before it ends
  bool releases_early = false;  // and before its own `overlaps` end

  // In nanoseconds. The task gives the duration, and the Schedule the rest.
  double duration = 1000, start_time = 0, end_time = 0;
  double load = 1;  // the part of the GPU that a kernel takes

  [[nodiscard]] bool touches_memory() const {
    return !footprint.empty() || task->is(Operation::Kind::kKernel);
  }
};

inline Work work_for(TaskPtr task, Trace trace, int device, int stream, Works after) {
  Work work;
  work.task = std::move(task);
  work.trace = std::move(trace);
  work.device = device;
  work.stream = stream;
  work.after = std::move(after);
  return work;
}

}  // namespace warpsim
