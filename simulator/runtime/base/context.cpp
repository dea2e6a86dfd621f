#include "runtime/base/context.h"

#include <unistd.h>

#include <algorithm>
#include <utility>

namespace warpsim {

constexpr int kFaultStatus = 1;

Context::Context(Settings chosen)
    : settings(std::move(chosen)),
      process(getpid()),
      seed(settings.seed),
      instruction_limit(settings.max_instructions),
      journal(settings),
      memory(settings.max_memory) {}

std::size_t Context::limit(int device, cudaLimit limit) const {
  const std::map<cudaLimit, std::size_t>& set = devices[device].limits;
  if (const auto found = set.find(limit); found != set.end()) return found->second;
  switch (limit) {
    case cudaLimitStackSize:
      return 1024;
    case cudaLimitPrintfFifoSize:
      return std::size_t{64 << 10} * std::max(16, settings.gpu.multiprocessors);
    case cudaLimitMallocHeapSize:
      return kDefaultHeapBytes;
    case cudaLimitDevRuntimeSyncDepth:
      return 2;
    case cudaLimitDevRuntimePendingLaunchCount:
      return 2048;
    case cudaLimitMaxL2FetchGranularity:
      return 64;
    case cudaLimitPersistingL2CacheSize:
      return 0;
  }
  fail(cudaErrorInvalidValue, "there is no such limit");
}

void Context::refuse_if_broken(int device) const {
  if (devices[device].sticky_error != cudaSuccess) decline(devices[device].sticky_error);
}

void Context::report_here(Fault fault) {
  fault.where = host_line(capture_trace());
  journal.report(fault);
}

void Context::stop(const Fault& fault) {
  journal.report(fault, true);
  if (!journal.recording()) journal.end_program(Journal::Ending::kFault, kFaultStatus);
}

bool Context::owns_process() const { return getpid() == process; }

int checked_device(int device) {
  if (device < 0 || device >= kDeviceCount) {
    fail(cudaErrorInvalidDevice, "there is no device " + std::to_string(device),
         "Devices count from 0, and cudaGetDeviceCount says how many there are.");
  }
  return device;
}

}  // namespace warpsim
