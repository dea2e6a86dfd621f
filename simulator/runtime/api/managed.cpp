// Prefetching and advice for managed memory. They are checked and recorded; no page moves.
#include <algorithm>
#include <cstring>

#include "report/fault_text.h"
#include "runtime/base/real_runtime.h"
#include "runtime/buffers/regions.h"
#include "runtime/host/entry.h"
#include "runtime/work/tasks.h"

using namespace warpsim;

namespace {

struct Pages {
  Pages(Runtime& rt, const void* pointer, std::size_t bytes) {
    require(bytes > 0, "the range is empty");
    buffer = checked_region(rt, {pointer}, {bytes}, "the range").buffer;
    if (!buffer || buffer->kind != Allocation::Kind::kManaged) {
      fail(cudaErrorInvalidValue, "the memory is not managed",
           "Allocate it with cudaMallocManaged.");
    }
    const std::size_t offset = address_of(pointer) - buffer->address;
    buffer->advice.resize(round_up(buffer->size, page_size()) / page_size());
    first = &buffer->advice[offset / page_size()];
    last = &buffer->advice[(offset + bytes - 1) / page_size()];
  }

  void set(int Advice::*field, int value) const {
    std::for_each(first, last + 1, [&](Advice& page) { page.*field = value; });
  }

  // What all the pages agree on; else what nobody has advised.
  [[nodiscard]] int get(int Advice::*field) const {
    const auto agrees = [&](const Advice& page) { return page.*field == first->*field; };
    return std::all_of(first, last + 1, agrees) ? first->*field : Advice().*field;
  }

  std::shared_ptr<Buffer> buffer;
  Advice *first, *last;
};

int device_or_host(int device) {
  return device == cudaCpuDeviceId ? device : checked_device(device);
}

int device_or_host(cudaMemLocation location) {
  require(location.type != cudaMemLocationTypeInvalid, "the location has no type");
  return location.type == cudaMemLocationTypeDevice ? checked_device(location.id) : cudaCpuDeviceId;
}

// CUDA 12 passes a device's number where CUDA 13 passes a cudaMemLocation, in the same register.
int destination_in(std::uint64_t argument) {
  if (built_with_cuda_12()) return device_or_host(static_cast<int>(argument));
  cudaMemLocation location{};
  std::memcpy(&location, &argument, sizeof location);
  return device_or_host(location);
}

void prefetch(Runtime& rt, const void* pointer, std::size_t bytes, int destination,
              cudaStream_t handle) {
  Stream& stream = rt.streams[handle];
  const Pages pages(rt, pointer, bytes);
  pages.set(&Advice::last_prefetch, destination);
  Operation operation = operation_of(Operation::Kind::kPrefetch);
  operation.name = pages.buffer->name;
  operation.bytes = bytes;
  operation.direction = destination == cudaCpuDeviceId ? Operation::Direction::kDeviceToHost
                                                       : Operation::Direction::kHostToDevice;
  rt.streams.submit(stream, std::make_shared<Task>(operation));
}

template <class Locate>
void advise(Runtime& rt, const void* pointer, std::size_t bytes, cudaMemoryAdvise advice,
            Locate locate) {
  const Pages pages(rt, pointer, bytes);
  switch (advice) {
    case cudaMemAdviseSetReadMostly:
    case cudaMemAdviseUnsetReadMostly:
      return pages.set(&Advice::read_mostly, advice == cudaMemAdviseSetReadMostly ? 1 : 0);
    case cudaMemAdviseSetPreferredLocation:
      return pages.set(&Advice::preferred_location, locate());
    case cudaMemAdviseUnsetPreferredLocation:
      return pages.set(&Advice::preferred_location, Advice::kNowhere);
    case cudaMemAdviseSetAccessedBy:
    case cudaMemAdviseUnsetAccessedBy:
      locate();
      return;
  }
  fail(cudaErrorInvalidValue, "there is no such advice");
}

int Advice::*field_for(cudaMemRangeAttribute attribute) {
  if (attribute == cudaMemRangeAttributeReadMostly) return &Advice::read_mostly;
  if (attribute == cudaMemRangeAttributePreferredLocation) return &Advice::preferred_location;
  if (attribute == cudaMemRangeAttributeLastPrefetchLocation) return &Advice::last_prefetch;
  unsupported("the simulator lacks range attribute " + std::to_string(attribute),
              "Run this on a GPU.");
}

}  // namespace

// CUDA 12: (pointer, bytes, device, stream). CUDA 13: (pointer, bytes, location, flags, stream).
WARPSIM_EXPORT_AS(cudaMemPrefetchAsync, prefetch_either,
                  (const void* pointer, size_t bytes, std::uint64_t where, cudaStream_t fourth,
                   cudaStream_t fifth)) {
  return api_call("cudaMemPrefetchAsync", [&](Runtime& rt) {
    prefetch(rt, pointer, bytes, destination_in(where), built_with_cuda_12() ? fourth : fifth);
  });
}

WARPSIM_EXPORT cudaError_t cudaMemPrefetchAsync_v2(const void* pointer, size_t bytes,
                                                   cudaMemLocation where, unsigned /*flags*/,
                                                   cudaStream_t stream) {
  return api_call("cudaMemPrefetchAsync", [&](Runtime& rt) {
    prefetch(rt, pointer, bytes, device_or_host(where), stream);
  });
}

WARPSIM_EXPORT_AS(cudaMemAdvise, advise_either,
                  (const void* pointer, size_t bytes, cudaMemoryAdvise advice,
                   std::uint64_t where)) {
  return api_call("cudaMemAdvise", [&](Runtime& rt) {
    advise(rt, pointer, bytes, advice, [&] { return destination_in(where); });
  });
}

WARPSIM_EXPORT cudaError_t cudaMemAdvise_v2(const void* pointer, size_t bytes,
                                            cudaMemoryAdvise advice, cudaMemLocation where) {
  return api_call("cudaMemAdvise", [&](Runtime& rt) {
    advise(rt, pointer, bytes, advice, [&] { return device_or_host(where); });
  });
}

cudaError_t cudaMemRangeGetAttribute(void* result, size_t result_bytes,
                                     cudaMemRangeAttribute attribute, const void* pointer,
                                     size_t bytes) {
  return api_call(__func__, [&](Runtime& rt) {
    int Advice::*const field = field_for(attribute);
    require(result_bytes == sizeof(int), "the result takes 4 bytes");
    pointee(static_cast<int*>(result)) = Pages(rt, pointer, bytes).get(field);
  });
}

// A hint, on a device where the host and kernels may use managed memory at the same time.
cudaError_t cudaStreamAttachMemAsync(cudaStream_t stream, void* pointer, size_t bytes,
                                     unsigned /*flags*/) {
  return api_call(__func__, [&](Runtime& rt) {
    rt.streams[stream];
    const Pages checked(rt, pointer, std::max<size_t>(bytes, 1));
  });
}
