// The state behind the runtime API, and the frame around each of its calls.
#pragma once

#include <sys/types.h>

#include <array>
#include <functional>
#include <map>
#include <memory>
#include <mutex>

#include "machine/memory/memory.h"
#include "report/journal.h"
#include "runtime/base/api_error.h"
#include "runtime/kernels/modules.h"
#include "runtime/streams/streams.h"
#include "runtime/work/host_guard.h"
#include "runtime/work/idle_runner.h"
#include "runtime/work/queue.h"

namespace warpsim {

struct Device {
  cudaError_t sticky_error = cudaSuccess;
  unsigned flags = cudaDeviceMapHost;
  cudaFuncCache cache_config = cudaFuncCachePreferNone;
  std::map<cudaLimit, std::size_t> limits;  // those that the program has set
  cudaMemPool_t default_pool = nullptr, pool = nullptr;
};

// One thread of the host.
struct Thread {
  int device = 0;
  cudaError_t last_error = cudaSuccess;
  cudaStream_t default_stream = cudaStreamLegacy;  // what a null stream means in this call
  cudaStreamCaptureMode capture_mode = cudaStreamCaptureModeGlobal;
  const char* call = "";  // the function of the API that is running
  bool inside = false;    // it holds the runtime's lock
  bool in_host_function = false;
};

Thread& this_thread();

struct Runtime {
  Runtime();

  Device& device() { return devices[this_thread().device]; }
  // Throws the device's sticky error.
  void refuse_if_broken(int device) const;
  // Reports a fault that nothing can go on from. It returns only in a recording.
  void stop(const Fault& fault);
  // False in a child of fork(), which must write no reports.
  [[nodiscard]] bool owns_process() const;

  const Settings settings;
  std::uint64_t seed, instruction_limit;
  std::mutex mutex;  // for all that follows
  Journal journal;
  Memory memory;
  DeviceModel model;
  Modules modules;
  std::array<Device, kDeviceCount> devices;
  Queue queue;
  Streams streams;
  Graphs graphs;
  Captures captures;
  Handles<cudaMemPool_t, Pool> pools{"memory pool", cudaErrorInvalidValue};
  HostGuard guard;
  IdleRunner idle_runner;
  bool exiting = false;
  const pid_t process;
};

// Made on first use and never destroyed, since the program's own destructors may call it.
Runtime& runtime();
bool runtime_started();

// While one lives, the thread has the runtime to itself.
class Entry {
 public:
  Entry();
  Entry(const Entry&) = delete;
  Entry& operator=(const Entry&) = delete;
  ~Entry();
};

using Body = std::function<void(Runtime&)>;

// Runs the body of an API function, and turns an ApiError into a fault and a status.
cudaError_t api_call(const char* name, const Body& body);
// Likewise, for the functions that still work after a sticky error.
cudaError_t api_query(const char* name, const Body& body);
// Likewise, but it leaves cudaGetLastError alone. The status is the library's own.
int library_call(const char* name, const Body& body);

// Fails unless there is such a device.
int checked_device(int device);

}  // namespace warpsim
