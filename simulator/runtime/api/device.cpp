// Devices, their settings, and errors.
#include <algorithm>
#include <cstdio>
#include <utility>

#include "runtime/base/real_runtime.h"
#include "runtime/buffers/allocator.h"
#include "runtime/buffers/leaks.h"
#include "runtime/host/entry.h"

using namespace warpsim;

namespace {

std::size_t checked_limit(const Device& device, cudaLimit limit, std::size_t value) {
  constexpr std::size_t kStackUnit = 16;
  constexpr std::size_t kLargestStack = 512 << 10;
  constexpr std::size_t kLargestFetch = 128;
  if ((limit == cudaLimitMallocHeapSize && device.heap_in_use) ||
      (limit == cudaLimitPrintfFifoSize && device.printf_in_use)) {
    fail(cudaErrorInvalidValue,
         std::string("a kernel that calls ") +
             (limit == cudaLimitMallocHeapSize ? "malloc" : "printf") +
             " has been launched already",
         "Set the limit before the first launch.");
  }
  require(limit != cudaLimitMaxL2FetchGranularity || value <= kLargestFetch,
          "a fetch takes at most 128 bytes");
  if (limit != cudaLimitStackSize) return value;
  require(value <= kLargestStack, "a thread's stack takes at most 512 KiB");
  return round_up(value, kStackUnit);
}

// Like compute-sanitizer, it takes what only the reset frees for a leak.
void reset_device(Runtime& rt, int device) {
  rt.queue.finish(rt.streams.work_on(device));
  Buffers buffers;
  for (const auto& buffer : rt.memory.live_since(0)) {
    const bool variable =
        buffer->origin == Buffer::Origin::kDeviceCode && buffer->kind != Allocation::Kind::kHeap;
    if (buffer->device == device && !variable) buffers.push_back(buffer);
  }
  if (!rt.journal.has_faults()) report_leaks(rt, buffers);
  for (const auto& buffer : buffers) release(rt, *buffer);
  for (int peer = 0; peer < kDeviceCount; ++peer) {
    rt.memory.set_peer_access(device, peer, false);
    rt.memory.set_peer_access(peer, device, false);
  }
  rt.memory.set_heap_capacity(device, kDefaultHeapBytes);
  rt.streams.reset(device);
  rt.modules.reset(device);
  // Only a new process recovers from a kernel's death.
  if (std::exchange(rt.devices[device], {}).sticky_error != cudaSuccess) {
    rt.devices[device].sticky_error = cudaErrorDevicesUnavailable;
  }
  this_thread().last_error = cudaSuccess;
}

}  // namespace

cudaError_t cudaGetLastError() {
  cudaError_t error = cudaSuccess;
  api_query(__func__, [&](Runtime&) { std::swap(error, this_thread().last_error); });
  return error;
}

cudaError_t cudaPeekAtLastError() {
  cudaError_t error = cudaSuccess;
  api_query(__func__, [&](Runtime&) { error = this_thread().last_error; });
  return error;
}

const char* cudaGetErrorName(cudaError_t error) { return error_name(error); }
const char* cudaGetErrorString(cudaError_t error) { return error_text(error); }

cudaError_t cudaRuntimeGetVersion(int* version) {
  return api_query(__func__, [&](Runtime&) { pointee(version) = program_runtime_version(); });
}

cudaError_t cudaDriverGetVersion(int* version) {
  return api_query(__func__, [&](Runtime&) { pointee(version) = program_runtime_version(); });
}

cudaError_t cudaGetDeviceCount(int* count) {
  return api_query(__func__, [&](Runtime&) { pointee(count) = kDeviceCount; });
}

cudaError_t cudaGetDevice(int* device) {
  return api_query(__func__, [&](Runtime&) { pointee(device) = this_thread().device; });
}

cudaError_t cudaSetDevice(int device) {
  return api_query(__func__, [&](Runtime& rt) {
    if (rt.devices[checked_device(device)].sticky_error == cudaErrorDevicesUnavailable)
      decline(cudaErrorDevicesUnavailable);
    this_thread().device = device;
  });
}

cudaError_t cudaInitDevice(int device, unsigned /*device_flags*/, unsigned /*flags*/) {
  return api_query(__func__, [&](Runtime&) { checked_device(device); });
}

// The devices are alike.
cudaError_t cudaChooseDevice(int* device, const cudaDeviceProp* /*wanted*/) {
  return api_query(__func__, [&](Runtime&) { pointee(device) = 0; });
}

cudaError_t cudaDeviceGetPCIBusId(char* text, int length, int device) {
  return api_query(__func__, [&](Runtime&) {
    const int needed = std::snprintf(&pointee(text), std::max(length, 0), "0000:%02x:00.0",
                                     checked_device(device) + 1);
    require(needed < length, "the array is too short");
  });
}

cudaError_t cudaDeviceSynchronize() {
  return api_call(__func__, [](Runtime& rt) {
    rt.captures.refuse_device_wait();
    rt.streams.wait_for_device(this_thread().device);
  });
}

cudaError_t cudaDeviceReset() {
  return api_query(__func__, [](Runtime& rt) { reset_device(rt, this_thread().device); });
}

WARPSIM_EXPORT cudaError_t cudaThreadSynchronize() { return cudaDeviceSynchronize(); }
WARPSIM_EXPORT cudaError_t cudaThreadExit() { return cudaDeviceReset(); }

cudaError_t cudaSetDeviceFlags(unsigned flags) {
  return api_query(__func__, [&](Runtime& rt) {
    require((flags & ~cudaDeviceMask) == 0, "there is no such flag");
    require(__builtin_popcount(flags & cudaDeviceScheduleMask) <= 1,
            "the flags name more than one way to wait");
    rt.device().flags = flags | cudaDeviceMapHost;
  });
}

cudaError_t cudaGetDeviceFlags(unsigned* flags) {
  return api_query(__func__, [&](Runtime& rt) { pointee(flags) = rt.device().flags; });
}

cudaError_t cudaDeviceSetLimit(cudaLimit limit, size_t value) {
  return api_call(__func__, [&](Runtime& rt) {
    rt.captures.refuse_unsafe_call();
    static_cast<void>(rt.limit(this_thread().device, limit));  // it must exist
    rt.device().limits[limit] = checked_limit(rt.device(), limit, value);
    if (limit == cudaLimitMallocHeapSize) rt.memory.set_heap_capacity(this_thread().device, value);
  });
}

cudaError_t cudaDeviceGetLimit(size_t* value, cudaLimit limit) {
  return api_call(__func__,
                  [&](Runtime& rt) { pointee(value) = rt.limit(this_thread().device, limit); });
}

cudaError_t cudaDeviceSetCacheConfig(cudaFuncCache config) {
  return api_call(__func__, [&](Runtime& rt) {
    rt.captures.refuse_unsafe_call();
    require_known(config);
    rt.device().cache_config = config;
  });
}

cudaError_t cudaDeviceGetCacheConfig(cudaFuncCache* config) {
  return api_call(__func__, [&](Runtime& rt) { pointee(config) = rt.device().cache_config; });
}

// Banks have been four bytes wide on every GPU since Maxwell, whatever is asked for.
WARPSIM_EXPORT cudaError_t cudaDeviceSetSharedMemConfig(cudaSharedMemConfig /*config*/) {
  return api_call(__func__, [](Runtime&) {});
}

WARPSIM_EXPORT cudaError_t cudaDeviceGetSharedMemConfig(cudaSharedMemConfig* config) {
  return api_call(__func__, [&](Runtime&) { pointee(config) = cudaSharedMemBankSizeFourByte; });
}

// There is no cache to reset and no profiler attached.
cudaError_t cudaCtxResetPersistingL2Cache() {
  return api_call(__func__, [](Runtime&) {});
}
WARPSIM_EXPORT cudaError_t cudaProfilerStart() {
  return api_call(__func__, [](Runtime&) {});
}
WARPSIM_EXPORT cudaError_t cudaProfilerStop() {
  return api_call(__func__, [](Runtime&) {});
}

cudaError_t cudaDeviceCanAccessPeer(int* can, int device, int peer) {
  return api_query(__func__, [&](Runtime&) {
    pointee(can) = checked_device(device) != checked_device(peer) ? 1 : 0;
  });
}

cudaError_t cudaDeviceGetP2PAttribute(int* value, cudaDeviceP2PAttr attribute, int from, int to) {
  return api_query(__func__, [&](Runtime&) {
    if (checked_device(from) == checked_device(to)) {
      fail(cudaErrorInvalidDevice, "a device is not its own peer");
    }
    pointee(value) = attribute == cudaDevP2PAttrAccessSupported ||
                     attribute == cudaDevP2PAttrNativeAtomicSupported;
  });
}

cudaError_t cudaDeviceEnablePeerAccess(int peer, unsigned flags) {
  return api_call(__func__, [&](Runtime& rt) {
    const int device = this_thread().device;
    if (checked_device(peer) == device)
      fail(cudaErrorPeerAccessUnsupported, "a device is not its own peer");
    require(flags == 0, "the flags must be 0");
    if (!rt.memory.set_peer_access(device, peer, true)) decline(cudaErrorPeerAccessAlreadyEnabled);
  });
}

cudaError_t cudaDeviceDisablePeerAccess(int peer) {
  return api_call(__func__, [&](Runtime& rt) {
    const int device = this_thread().device;
    rt.queue.run_early(rt.streams.work_on(device));
    if (!rt.memory.set_peer_access(device, checked_device(peer), false)) {
      decline(cudaErrorPeerAccessNotEnabled);
    }
  });
}
