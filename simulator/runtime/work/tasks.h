// The small kinds of task. Kernels and copies have files of their own.
#pragma once

#include <functional>
#include <string>

#include "runtime/work/idle_runner.h"
#include "runtime/work/work.h"

namespace warpsim {

Operation operation_of(Operation::Kind kind);

// Calls the program back, with the runtime unlocked. It gets the device's sticky error.
TaskPtr callback_task(IdleRunner& runner, std::function<void(cudaError_t)> function);
// Likewise, but not after an error.
TaskPtr host_task(IdleRunner& runner, cudaHostFn_t function, void* data);

// Work of the simulator's own on memory that is known beforehand. If any of it has been freed by
// the time it runs, that is a fault, and act() is not called.
class MemoryTask : public Task {
 public:
  MemoryTask(std::optional<Operation> operation, std::string subject, Footprint footprint);

  [[nodiscard]] std::string subject() const override { return subject_; }
  void prepare(Work& work) const override;
  void run(Work& work) const final;

 private:
  virtual void act(const Work& work) const = 0;

  std::string subject_;
  Footprint footprint_;
};

TaskPtr memory_task(std::optional<Operation> operation, std::string subject, Footprint footprint,
                    std::function<void(const Work&)> action);

Fault use_after_free(const Buffer& buffer, const std::string& subject);

}  // namespace warpsim
