// What every part of the runtime shares: the settings, the journal, memory and the devices.
#pragma once

#include <sys/types.h>

#include <array>
#include <atomic>
#include <map>
#include <mutex>

#include "machine/memory/memory.h"
#include "report/journal.h"
#include "runtime/base/api_error.h"
#include "runtime/base/settings.h"
#include "runtime/base/thread.h"

namespace warpsim {

constexpr int kDeviceCount = 2;
constexpr int kInterruptedStatus = 130;

struct Device {
  cudaError_t sticky_error = cudaSuccess;
  unsigned flags = cudaDeviceMapHost;
  cudaFuncCache cache_config = cudaFuncCachePreferNone;
  std::map<cudaLimit, std::size_t> limits;  // those that the program has set
  // A kernel that calls printf, or malloc, has been launched: that limit can no longer be set.
  bool printf_in_use = false, heap_in_use = false;
  cudaMemPool_t default_pool = nullptr, pool = nullptr;
};

struct Context {
  explicit Context(Settings chosen);

  // The calling thread's.
  Device& device() { return devices[this_thread().device]; }
  // As cudaDeviceGetLimit.
  [[nodiscard]] std::size_t limit(int device, cudaLimit limit) const;
  // Throws the device's sticky error.
  void refuse_if_broken(int device) const;
  // Reports a mistake in the running call, which a GPU lets pass.
  void report_here(Fault fault);
  // Reports a fault that nothing can go on from. It returns only in a recording.
  void stop(const Fault& fault);
  // False in a child of fork(), which must write no reports.
  [[nodiscard]] bool owns_process() const;

  const Settings settings;
  const pid_t process;
  // Ctrl-C came while the simulator was busy. Whoever sees that ends the program.
  std::atomic<bool> interrupted{false};

  std::mutex mutex;  // for all that follows, and for the parts that are built on it
  std::uint64_t seed, instruction_limit;
  bool checks = settings.checks;
  bool dry_run = false;
  Journal journal;
  Memory memory;
  std::array<Device, kDeviceCount> devices;
  bool exiting = false;
};

// Fails unless there is such a device.
int checked_device(int device);

}  // namespace warpsim
