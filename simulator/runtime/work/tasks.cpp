#include "runtime/work/tasks.h"

#include <utility>

#include "report/fault_text.h"

namespace warpsim {
namespace {

constexpr double kNominalBytesPerNanosecond = 16;
// Under WARPSIM_ESTIMATE_ONLY, a library call that does more than this is left out.
constexpr double kMostAmount = 1e9;

class HostTask final : public Task {
 public:
  HostTask(IdleRunner& runner, std::function<void(cudaError_t)> function)
      : Task(operation_of(Operation::Kind::kHostFunction)),
        runner_(runner),
        function_(std::move(function)) {}

  void prepare(Work& /*work*/) const override { runner_.start(); }

  void run(Work& work) const override { call(work, cudaSuccess); }
  void skip(Work& work, cudaError_t error) const override { call(work, error); }

 private:
  void call(const Work& work, cudaError_t status) const {
    std::mutex& mutex = work.queue->context().mutex;
    Thread& thread = this_thread();
    const Thread caller = thread;
    thread.in_host_function = true;
    thread.inside = false;
    mutex.unlock();
    function_(status);
    mutex.lock();
    thread = caller;
  }

  IdleRunner& runner_;
  std::function<void(cudaError_t)> function_;
};

class Action final : public MemoryTask {
 public:
  Action(std::optional<Operation> operation, std::string subject, Footprint footprint,
         std::function<void(const Work&)> action)
      : MemoryTask(std::move(operation), std::move(subject), std::move(footprint)),
        action_(std::move(action)) {}

 private:
  void act(const Work& work) const override { action_(work); }

  std::function<void(const Work&)> action_;
};

}  // namespace

Operation operation_of(Operation::Kind kind) {
  Operation operation;
  operation.kind = kind;
  return operation;
}

TaskPtr callback_task(IdleRunner& runner, std::function<void(cudaError_t)> function) {
  return std::make_shared<HostTask>(runner, std::move(function));
}

TaskPtr host_task(IdleRunner& runner, cudaHostFn_t function, void* data) {
  require(function != nullptr, "the function is null");
  return callback_task(runner, [=](cudaError_t status) {
    if (status == cudaSuccess) function(data);
  });
}

MemoryTask::MemoryTask(std::optional<Operation> operation, std::string subject, Footprint footprint)
    : Task(std::move(operation)), subject_(std::move(subject)), footprint_(std::move(footprint)) {}

void MemoryTask::prepare(Work& work) const {
  work.footprint = footprint_;
  if (operation())
    work.duration += static_cast<double>(operation()->bytes) / kNominalBytesPerNanosecond;
}

void MemoryTask::run(Work& work) const {
  for (const Use& use : footprint_) {
    if (!use.buffer->freed) continue;
    Fault fault = use_after_free(*use.buffer, subject_);
    fault.where = host_line(work.trace);
    work.queue->context().journal.report(fault);
    return;
  }
  if (work.queue->context().settings.estimate_only) {
    const bool runs = !operation() || operation()->amount <= kMostAmount;
    work.queue->put_off().before(work, runs);
    if (!runs) return;
  }
  act(work);
}

TaskPtr memory_task(std::optional<Operation> operation, std::string subject, Footprint footprint,
                    std::function<void(const Work&)> action) {
  return std::make_shared<Action>(std::move(operation), std::move(subject), std::move(footprint),
                                  std::move(action));
}

Fault use_after_free(const Buffer& buffer, const std::string& subject) {
  Fault fault =
      host_fault("invalid-pointer", subject + " uses " + label(buffer) + " after it was freed", "",
                 "Free it after its last use.");
  fault.related = history(buffer);
  return fault;
}

}  // namespace warpsim
