#include "runtime/work/tasks.h"

#include <utility>

#include "report/fault_text.h"
#include "runtime/runtime.h"

namespace warpsim {
namespace {

constexpr std::size_t kNominalBytesPerNanosecond = 16;

class HostTask final : public Task {
 public:
  explicit HostTask(std::function<void()> function)
      : Task(operation_of(Operation::Kind::kHostFunction)), function_(std::move(function)) {}

  void prepare(Work& /*work*/) const override { runtime().idle_runner.start(); }

  void run(Work& /*work*/) const override {
    Thread& thread = this_thread();
    const Thread caller = thread;
    thread.in_host_function = true;
    thread.inside = false;
    runtime().mutex.unlock();
    function_();
    runtime().mutex.lock();
    thread = caller;
  }

 private:
  std::function<void()> function_;
};

class MemoryTask final : public Task {
 public:
  MemoryTask(std::optional<Operation> operation, std::string subject, Footprint footprint,
             std::function<void(const Work&)> action)
      : Task(std::move(operation)),
        subject_(std::move(subject)),
        footprint_(std::move(footprint)),
        action_(std::move(action)) {}

  [[nodiscard]] std::string subject() const override { return subject_; }

  void prepare(Work& work) const override {
    work.footprint = footprint_;
    if (operation()) work.duration += operation()->bytes / kNominalBytesPerNanosecond;
  }

  void run(Work& work) const override {
    for (const Use& use : footprint_) {
      if (!use.buffer->freed) continue;
      Fault fault = use_after_free(*use.buffer, subject_);
      fault.where = host_line(work.trace);
      runtime().journal.report(fault);
      return;
    }
    action_(work);
  }

 private:
  std::string subject_;
  Footprint footprint_;
  std::function<void(const Work&)> action_;
};

cudaGraphNodeType node_type(const Task& task) {
  using Kind = Operation::Kind;
  if (task.is(Kind::kKernel) || task.is(Kind::kLibraryCall)) return cudaGraphNodeTypeKernel;
  if (task.is(Kind::kCopy)) return cudaGraphNodeTypeMemcpy;
  if (task.is(Kind::kMemset)) return cudaGraphNodeTypeMemset;
  return task.is(Kind::kHostFunction) ? cudaGraphNodeTypeHost : cudaGraphNodeTypeEmpty;
}

}  // namespace

Operation operation_of(Operation::Kind kind) {
  Operation operation;
  operation.kind = kind;
  return operation;
}

Node node_for(TaskPtr task, Trace trace, Nodes after) {
  Node node;
  node.type = node_type(*task);
  node.task = std::move(task);
  node.trace = std::move(trace);
  node.after = std::move(after);
  return node;
}

TaskPtr host_task(std::function<void()> function) {
  return std::make_shared<HostTask>(std::move(function));
}

TaskPtr memory_task(std::optional<Operation> operation, std::string subject, Footprint footprint,
                    std::function<void(const Work&)> action) {
  return std::make_shared<MemoryTask>(std::move(operation), std::move(subject),
                                      std::move(footprint), std::move(action));
}

Fault use_after_free(const Buffer& buffer, const std::string& subject) {
  Fault fault =
      host_fault("invalid-pointer", subject + " uses " + label(buffer) + " after it was freed", "",
                 "Free it after its last use.");
  fault.related = history(buffer);
  return fault;
}

}  // namespace warpsim
