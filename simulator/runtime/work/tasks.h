// The small kinds of task. Kernels and copies have files of their own.
#pragma once

#include <functional>
#include <string>

#include "runtime/work/idle_runner.h"
#include "runtime/work/work.h"

namespace warpsim {

Operation operation_of(Operation::Kind kind);

// Calls the program back, with the runtime unlocked.
TaskPtr host_task(IdleRunner& runner, std::function<void()> function);

// Work of the simulator's own on memory that is known beforehand. If any of it has been freed by
// the time it runs, that is a fault, and `action` is not called.
TaskPtr memory_task(std::optional<Operation> operation, std::string subject, Footprint footprint,
                    std::function<void(const Work&)> action);

Fault use_after_free(const Buffer& buffer, const std::string& subject);

}  // namespace warpsim
