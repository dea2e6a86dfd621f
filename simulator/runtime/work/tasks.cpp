#include "runtime/work/tasks.h"

#include <utility>

#include "report/fault_text.h"

namespace warpsim {
namespace {

constexpr std::size_t kNominalBytesPerNanosecond = 16;

class HostTask final : public Task {
 public:
  HostTask(IdleRunner& runner, std::function<void()> function)
      : Task(operation_of(Operation::Kind::kHostFunction)),
        runner_(runner),
        function_(std::move(function)) {}

  void prepare(Work& /*work*/) const override { runner_.start(); }

  void run(Work& work) const override {
    std::mutex& mutex = work.queue->context().mutex;
    Thread& thread = this_thread();
    const Thread caller = thread;
    thread.in_host_function = true;
    thread.inside = false;
    mutex.unlock();
    function_();
    mutex.lock();
    thread = caller;
  }

 private:
  IdleRunner& runner_;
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
      work.queue->context().journal.report(fault);
      return;
    }
    action_(work);
  }

 private:
  std::string subject_;
  Footprint footprint_;
  std::function<void(const Work&)> action_;
};

}  // namespace

Operation operation_of(Operation::Kind kind) {
  Operation operation;
  operation.kind = kind;
  return operation;
}

TaskPtr host_task(IdleRunner& runner, std::function<void()> function) {
  return std::make_shared<HostTask>(runner, std::move(function));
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
