#include "runtime/host/entry.h"

#include <atomic>
#include <cstdio>

#include "runtime/base/real_runtime.h"
#include "runtime/host/signals.h"

namespace warpsim {
namespace {

std::atomic<Runtime*> instance{nullptr};

Runtime& start_runtime() {
  capture_trace();  // the first loads the unwinder, which a signal handler must not
  instance = new Runtime(settings_from_environment(), catch_memory_signals);
  catch_signals();
  return *instance;
}

Runtime& the_runtime() {
  static Runtime& runtime = start_runtime();
  return runtime;
}

void report(Runtime& rt, const char* name, const ApiError& error, bool is_runtime_call) {
  if (!error.fault) return;
  Fault fault = *error.fault;
  if (fault.where.line == 0) fault.where = host_line(capture_trace());
  // A GPU might have done it, so what went wrong after it would not be the program's mistake.
  if (fault.kind == "unsupported" || fault.kind == "limit") return rt.stop(fault);
  if (fault.kind == "api-error") fault.message = name + (" failed: " + fault.message);
  if (fault.note.empty() && is_runtime_call) {
    fault.note = std::string("the error is ") + error_name(error.code);
  }
  rt.journal.report(fault);
}

cudaError_t run_call(const char* name, const Body& body, bool is_runtime_call) {
  const Entry entry;
  Runtime& rt = entry.rt;
  this_thread().call = name;
  if (Timeline* timeline = rt.journal.timeline()) timeline->add_call(name);
  try {
    body(rt);
    rt.queue.make_room();
    return cudaSuccess;
  } catch (const ApiError& error) {
    report(rt, name, error, is_runtime_call);
    if (is_runtime_call && error.code != cudaErrorNotReady) this_thread().last_error = error.code;
    return error.code;
  }
}

}  // namespace

Runtime* unlocked_runtime() { return instance; }

Entry::Entry() : rt(the_runtime()) {
  rt.mutex.lock();
  this_thread().inside = true;
}

Entry::~Entry() {
  if (rt.interrupted) {
    rt.journal.end_progress();
    std::fprintf(stderr, "warpsim: interrupted in %s\n", this_thread().call);
    rt.journal.end_program(Journal::Ending::kInterrupt, kInterruptedStatus);
  }
  rt.guard.arm();
  this_thread().inside = false;
  rt.mutex.unlock();
}

cudaError_t api_call(const char* name, const Body& body) {
  return api_query(name, [&](Runtime& rt) {
    if (this_thread().in_host_function) {
      fail(cudaErrorNotPermitted, "a host function in a stream may not call CUDA",
           "Set a flag there, and make the call from another thread.");
    }
    rt.refuse_if_broken(this_thread().device);
    body(rt);
  });
}

cudaError_t api_query(const char* name, const Body& body) { return run_call(name, body, true); }

int library_call(const char* name, const Body& body) { return run_call(name, body, false); }

}  // namespace warpsim
