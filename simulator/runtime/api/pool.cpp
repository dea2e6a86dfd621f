// Stream-ordered memory. Allocating and freeing count as writes to all of it, so that a use from
// a stream that is not ordered between them is a `missing-sync`.
#include <algorithm>

#include "runtime/buffers/allocator.h"
#include "runtime/host/entry.h"
#include "runtime/work/tasks.h"

using namespace warpsim;

namespace {

cudaMemPool_t new_pool(Runtime& rt, int device) {
  auto pool = std::make_shared<Pool>();
  pool->device = device;
  pool->open_to = 1U << device;
  return rt.pools.add(pool);
}

cudaMemPool_t default_pool(Runtime& rt, int device) {
  cudaMemPool_t& pool = rt.devices[checked_device(device)].default_pool;
  return pool != nullptr ? pool : pool = new_pool(rt, device);
}

cudaMemPool_t current_pool(Runtime& rt, int device) {
  cudaMemPool_t chosen = rt.devices[checked_device(device)].pool;
  return chosen != nullptr ? chosen : default_pool(rt, device);
}

void submit_to_all_of(Runtime& rt, Buffer& buffer, Stream& stream, const char* subject,
                      std::function<void(const Work&)> action) {
  const Use all{buffer.shared_from_this(), AccessKind::kStore, nullptr, {{0, buffer.size}}};
  rt.streams.submit(stream, memory_task({}, subject, {all}, std::move(action)));
}

void* allocate_in(Runtime& rt, Stream& stream, cudaMemPool_t handle, std::size_t bytes) {
  const std::shared_ptr<Pool>& pool = rt.pools.share(handle);
  if (bytes == 0) return nullptr;
  Buffer& buffer = allocate(rt.memory, Allocation::Kind::kDevice, bytes);
  buffer.device = pool->device;
  buffer.pool = pool;
  pool->most_used = std::max(pool->most_used, pool->used += bytes);
  // A graph allocates afresh at each launch.
  submit_to_all_of(rt, buffer, stream, "the allocation",
                   [&buffer](const Work&) { buffer.written.erase(0, buffer.size); });
  return pointer_to(buffer.address);
}

void free_in(Runtime& rt, Stream& stream, Buffer& buffer) {
  buffer.freed_by = capture_trace();
  buffer.free_queued = buffer.may_outlive = true;
  // In a graph, the address stays the graph's for as long as a copy of this task lives.
  std::shared_ptr<Buffer> lease;
  if (stream.capturing) lease.reset(&buffer, [&rt](Buffer* leased) { rt.memory.release(*leased); });
  submit_to_all_of(rt, buffer, stream, "cudaFreeAsync", [&rt, &buffer, lease](const Work&) {
    if (!lease) release(rt, buffer);
  });
}

// The pool keeps nothing back, so what it has reserved is what is in use.
std::uint64_t* counter_of(Pool& pool, cudaMemPoolAttr attribute) {
  switch (attribute) {
    case cudaMemPoolAttrReleaseThreshold:
      return &pool.release_threshold;
    case cudaMemPoolAttrUsedMemCurrent:
    case cudaMemPoolAttrReservedMemCurrent:
      return &pool.used;
    case cudaMemPoolAttrUsedMemHigh:
    case cudaMemPoolAttrReservedMemHigh:
      return &pool.most_used;
    default:
      return nullptr;  // a policy for reuse
  }
}

}  // namespace

cudaError_t cudaMallocAsync(void** pointer, size_t bytes, cudaStream_t handle) {
  return api_call(__func__, [&](Runtime& rt) {
    void*& result = pointee(pointer);
    Stream& stream = rt.streams[handle];
    result = allocate_in(rt, stream, current_pool(rt, stream.device), bytes);
  });
}

cudaError_t cudaMallocFromPoolAsync(void** pointer, size_t bytes, cudaMemPool_t pool,
                                    cudaStream_t stream) {
  return api_call(__func__, [&](Runtime& rt) {
    void*& result = pointee(pointer);
    result = allocate_in(rt, rt.streams[stream], pool, bytes);
  });
}

cudaError_t cudaFreeAsync(void* pointer, cudaStream_t handle) {
  return api_call(__func__, [&](Runtime& rt) {
    Stream& stream = rt.streams[handle];
    if (pointer != nullptr)
      free_in(rt, stream, buffer_to_free(rt.memory, pointer, Buffer::Origin::kMalloc));
  });
}

cudaError_t cudaDeviceGetDefaultMemPool(cudaMemPool_t* pool, int device) {
  return api_call(__func__, [&](Runtime& rt) { pointee(pool) = default_pool(rt, device); });
}

cudaError_t cudaDeviceGetMemPool(cudaMemPool_t* pool, int device) {
  return api_call(__func__, [&](Runtime& rt) { pointee(pool) = current_pool(rt, device); });
}

cudaError_t cudaDeviceSetMemPool(int device, cudaMemPool_t pool) {
  return api_call(__func__, [&](Runtime& rt) {
    require(rt.pools[pool].device == checked_device(device), "the pool is another device's");
    rt.devices[device].pool = pool;
  });
}

cudaError_t cudaMemPoolCreate(cudaMemPool_t* pool, const cudaMemPoolProps* properties) {
  return api_call(__func__, [&](Runtime& rt) {
    if (pointee(properties).location.type != cudaMemLocationTypeDevice) {
      unsupported("the simulator's memory pools are all on a device", "Run this on a GPU.");
    }
    pointee(pool) = new_pool(rt, checked_device(properties->location.id));
  });
}

cudaError_t cudaMemPoolDestroy(cudaMemPool_t pool) {
  return api_call(__func__, [&](Runtime& rt) {
    Device& device = rt.devices[rt.pools[pool].device];
    require(pool != device.default_pool, "a device's default pool cannot be destroyed");
    if (device.pool == pool) device.pool = nullptr;
    rt.pools.remove(pool);
  });
}

cudaError_t cudaMemPoolTrimTo(cudaMemPool_t pool, size_t /*bytes_to_keep*/) {
  return api_call(__func__, [&](Runtime& rt) { rt.pools[pool]; });
}

cudaError_t cudaMemPoolGetAttribute(cudaMemPool_t pool, cudaMemPoolAttr attribute, void* value) {
  return api_call(__func__, [&](Runtime& rt) {
    if (const std::uint64_t* counter = counter_of(rt.pools[pool], attribute)) {
      pointee(static_cast<std::uint64_t*>(value)) = *counter;
    } else {
      pointee(static_cast<int*>(value)) = 0;
    }
  });
}

cudaError_t cudaMemPoolSetAttribute(cudaMemPool_t handle, cudaMemPoolAttr attribute, void* value) {
  return api_call(__func__, [&](Runtime& rt) {
    Pool& pool = rt.pools[handle];
    std::uint64_t* counter = counter_of(pool, attribute);
    require(counter != &pool.used, "that attribute cannot be set");
    if (counter != nullptr) *counter = pointee(static_cast<std::uint64_t*>(value));
  });
}

cudaError_t cudaMemPoolSetAccess(cudaMemPool_t handle, const cudaMemAccessDesc* list,
                                 size_t count) {
  return api_call(__func__, [&](Runtime& rt) {
    Pool& pool = rt.pools[handle];
    for (size_t i = 0; i < count; ++i) {
      const unsigned bit = 1U << checked_device(pointee(list + i).location.id);
      pool.open_to =
          list[i].flags == cudaMemAccessFlagsProtNone ? pool.open_to & ~bit : pool.open_to | bit;
    }
  });
}
