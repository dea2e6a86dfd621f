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

TaskPtr task_on_all_of(Buffer& buffer, const char* subject,
                       std::function<void(const Work&)> action) {
  const Use all{buffer.shared_from_this(), AccessKind::kStore, nullptr, {{0, buffer.size}}};
  return memory_task({}, subject, {all}, std::move(action));
}

// Allocating or freeing a graph's memory only makes it forget what it held.
TaskPtr graph_memory_task(Buffer& buffer, const char* subject,
                          const std::shared_ptr<GraphMemory>& memory) {
  return task_on_all_of(buffer, subject,
                        [&buffer, memory](const Work&) { buffer.written.erase(0, buffer.size); });
}

void capture_node(Runtime& rt, Stream& stream, cudaGraphNodeType type, TaskPtr task,
                  std::shared_ptr<GraphMemory> memory) {
  Node node = node_for(std::move(task), capture_trace(), {});
  node.type = type;
  node.memory = std::move(memory);
  rt.captures.add(stream, std::move(node));
}

void* allocate_in(Runtime& rt, Stream& stream, cudaMemPool_t handle, std::size_t bytes) {
  const std::shared_ptr<Pool>& pool = rt.pools.share(handle);
  if (bytes == 0) return nullptr;
  if (!stream.capturing) rt.captures.refuse_unsafe_call();
  Buffer& buffer = allocate(rt.memory, Allocation::Kind::kDevice, bytes);
  buffer.device = pool->device;
  if (stream.capturing) {
    const auto memory = rt.graphs.add_memory(rt.memory, buffer);
    capture_node(rt, stream, cudaGraphNodeTypeMemAlloc,
                 graph_memory_task(buffer, "the allocation", memory), memory);
  } else {
    buffer.pool = pool;
    pool->used += bytes;
    for (std::uint64_t* most : {&pool->most_used, &pool->most_reserved, &pool->grown_to}) {
      *most = std::max(*most, pool->used);
    }
    rt.streams.submit(stream, task_on_all_of(buffer, "the allocation", [](const Work&) {}));
  }
  return pointer_to(buffer.address);
}

void capture_free(Runtime& rt, Stream& stream, Buffer& buffer) {
  const auto memory = rt.graphs.memory_of(buffer);
  if (!memory) {
    fail(cudaErrorInvalidValue, "a graph can free only what a graph has allocated",
         "Move the call after cudaStreamEndCapture.");
  }
  // What its own graph frees, nothing else may.
  const auto& nodes = rt.graphs.graphs[stream.capturing.capture->graph].nodes;
  buffer.free_queued = std::any_of(nodes.begin(), nodes.end(),
                                   [&](auto& entry) { return entry.second.memory == memory; });
  capture_node(rt, stream, cudaGraphNodeTypeMemFree,
               graph_memory_task(buffer, "cudaFreeAsync", memory), memory);
}

void free_in(Runtime& rt, Stream& stream, Buffer& buffer) {
  if (stream.capturing) return capture_free(rt, stream, buffer);
  rt.captures.refuse_unsafe_call();
  if (const auto memory = return_to_graph(rt.graphs, buffer)) {
    rt.streams.submit(stream, graph_memory_task(buffer, "cudaFreeAsync", memory));
    return;
  }
  buffer.freed_by = capture_trace();
  buffer.free_queued = buffer.may_outlive = true;
  rt.streams.submit(stream, task_on_all_of(buffer, "cudaFreeAsync",
                                           [&rt, &buffer](const Work&) { release(rt, buffer); }));
}

std::uint64_t reserved_by(const Pool& pool) {
  return std::max(pool.used, std::min(pool.grown_to, pool.release_threshold));
}

// Null if the attribute is no policy for reuse.
int* policy_of(Pool& pool, cudaMemPoolAttr attribute) {
  const std::size_t index = attribute - cudaMemPoolReuseFollowEventDependencies;
  return index < pool.reuse_policies.size() ? &pool.reuse_policies[index] : nullptr;
}

std::uint64_t counter_of(const Pool& pool, cudaMemPoolAttr attribute) {
  switch (attribute) {
    case cudaMemPoolAttrReleaseThreshold:
      return pool.release_threshold;
    case cudaMemPoolAttrUsedMemCurrent:
      return pool.used;
    case cudaMemPoolAttrUsedMemHigh:
      return pool.most_used;
    case cudaMemPoolAttrReservedMemCurrent:
      return reserved_by(pool);
    case cudaMemPoolAttrReservedMemHigh:
      return pool.most_reserved;
    default:
      fail(cudaErrorInvalidValue, "there is no such attribute");
  }
}

void set_counter(Pool& pool, cudaMemPoolAttr attribute, std::uint64_t value) {
  if (attribute == cudaMemPoolAttrReleaseThreshold) {
    pool.grown_to = reserved_by(pool);
    pool.release_threshold = value;
    return;
  }
  const bool of_used = attribute == cudaMemPoolAttrUsedMemHigh;
  require(of_used || attribute == cudaMemPoolAttrReservedMemHigh, "that attribute cannot be set");
  require(value == 0, "a high-water mark can only be reset, with 0");
  (of_used ? pool.most_used : pool.most_reserved) = of_used ? pool.used : reserved_by(pool);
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
    rt.captures.refuse_unsafe_call();
    require(pointee(properties).allocType != cudaMemAllocationTypeInvalid, "allocType is not set");
    if (properties->location.type != cudaMemLocationTypeDevice) {
      unsupported("the simulator's memory pools are all on a device", "Run this on a GPU.");
    }
    pointee(pool) = new_pool(rt, checked_device(properties->location.id));
  });
}

cudaError_t cudaMemPoolDestroy(cudaMemPool_t pool) {
  return api_call(__func__, [&](Runtime& rt) {
    rt.captures.refuse_unsafe_call();
    Device& device = rt.devices[rt.pools[pool].device];
    require(pool != device.default_pool, "a device's default pool cannot be destroyed");
    if (device.pool == pool) device.pool = nullptr;
    rt.pools.remove(pool);
  });
}

cudaError_t cudaMemPoolTrimTo(cudaMemPool_t handle, size_t bytes_to_keep) {
  return api_call(__func__, [&](Runtime& rt) {
    rt.captures.refuse_unsafe_call();
    Pool& pool = rt.pools[handle];
    pool.grown_to = std::min<std::uint64_t>(pool.grown_to, bytes_to_keep);
  });
}

cudaError_t cudaMemPoolGetAttribute(cudaMemPool_t pool, cudaMemPoolAttr attribute, void* value) {
  return api_call(__func__, [&](Runtime& rt) {
    rt.captures.refuse_unsafe_call();
    if (const int* policy = policy_of(rt.pools[pool], attribute)) {
      pointee(static_cast<int*>(value)) = *policy;
    } else {
      pointee(static_cast<std::uint64_t*>(value)) = counter_of(rt.pools[pool], attribute);
    }
  });
}

cudaError_t cudaMemPoolSetAttribute(cudaMemPool_t pool, cudaMemPoolAttr attribute, void* value) {
  return api_call(__func__, [&](Runtime& rt) {
    rt.captures.refuse_unsafe_call();
    if (int* policy = policy_of(rt.pools[pool], attribute)) {
      *policy = pointee(static_cast<int*>(value));
    } else {
      set_counter(rt.pools[pool], attribute, pointee(static_cast<std::uint64_t*>(value)));
    }
  });
}

cudaError_t cudaMemPoolSetAccess(cudaMemPool_t handle, const cudaMemAccessDesc* list,
                                 size_t count) {
  return api_call(__func__, [&](Runtime& rt) {
    Pool& pool = rt.pools[handle];
    for (size_t i = 0; i < count; ++i) {
      const unsigned bit = 1U << checked_device(pointee(list + i).location.id);
      if (list[i].location.id == pool.device && list[i].flags != cudaMemAccessFlagsProtReadWrite) {
        fail(cudaErrorInvalidDevice, "a pool cannot be closed to its own device");
      }
      pool.open_to =
          list[i].flags == cudaMemAccessFlagsProtNone ? pool.open_to & ~bit : pool.open_to | bit;
    }
  });
}
