// Limits, attributes, occupancy, events and pools.
#pragma once

#include "asking.cuh"

namespace settings_calls {

__constant__ float table[64];
__global__ void __launch_bounds__(128) bounded(float* p) {
  p[threadIdx.x] = table[threadIdx.x % 64];
}
__global__ void plain(float* p) {
  extern __shared__ float t[];
  t[0] = 1;
  *p = t[0];
}
__global__ void heap(int n, int* out) {
  void* p = malloc(n);
  *out = p != nullptr;
  if (p) {
    *(volatile char*)p = 1;
    free(p);
  }
}
__global__ void says(int n) {
  if (n) printf("never\n");
}
__global__ void ids(unsigned long long* out) {
  unsigned long long g;
  asm volatile("mov.u64 %0, %%gridid;" : "=l"(g));
  *out = g;
}

void ask() {
  int* d;
  cudaMalloc(&d, 1024);
  cudaMemset(d, 0, 1024);
  int v = -1;
  size_t z = 0;
  STATUS("heap.set_before", cudaDeviceSetLimit(cudaLimitMallocHeapSize, 8 << 20));
  heap<<<1, 1>>>(64, d);
  says<<<1, 1>>>(0);
  cudaDeviceSynchronize();
  STATUS("heap.set_after_malloc", cudaDeviceSetLimit(cudaLimitMallocHeapSize, 32 << 20));
  heap<<<1, 1>>>(16 << 20, d);
  cudaMemcpy(&v, d, 4, cudaMemcpyDeviceToHost);
  VALUE("heap.16MB_fits", v);
  STATUS("fifo.set_after_printf", cudaDeviceSetLimit(cudaLimitPrintfFifoSize, 4 << 20));
  STATUS("limit.get_unknown", cudaDeviceGetLimit(&z, (cudaLimit)99));
  STATUS("limit.l2_fetch_256", cudaDeviceSetLimit(cudaLimitMaxL2FetchGranularity, 256));
  STATUS("limit.stack_1000", cudaDeviceSetLimit(cudaLimitStackSize, 1000));
  cudaDeviceGetLimit(&z, cudaLimitStackSize);
  VALUE("limit.stack_value", z);
  STATUS("cache_config.unknown", cudaDeviceSetCacheConfig((cudaFuncCache)9));
  STATUS("func_cache_config.unknown", cudaFuncSetCacheConfig(plain, (cudaFuncCache)9));
  STATUS("device_flags.two_schedules",
         cudaSetDeviceFlags(cudaDeviceScheduleSpin | cudaDeviceScheduleYield));
  char bus[32] = {};
  STATUS("bus_id.short", cudaDeviceGetPCIBusId(bus, 4, 0));
  STATUS("peer.enable_self", cudaDeviceEnablePeerAccess(0, 0));
  STATUS("peer.disable_self", cudaDeviceDisablePeerAccess(0));
  cudaFuncAttributes f;
  cudaFuncGetAttributes(&f, bounded);
  VALUE("func.const_bytes", f.constSizeBytes);
  VALUE("func.max_threads", f.maxThreadsPerBlock);
  VALUE("func.carveout", f.preferredShmemCarveout);
  v = -1;
  STATUS("occupancy.past_launch_bounds",
         cudaOccupancyMaxActiveBlocksPerMultiprocessor(&v, bounded, 256, 0));
  VALUE("occupancy.past_launch_bounds.any", v > 0);
  v = -1;
  STATUS("occupancy.zero_threads", cudaOccupancyMaxActiveBlocksPerMultiprocessor(&v, plain, 0, 0));
  v = -1;
  STATUS("occupancy.2048_threads",
         cudaOccupancyMaxActiveBlocksPerMultiprocessor(&v, plain, 2048, 0));
  VALUE("occupancy.2048_threads.blocks", v);
  v = -1;
  STATUS("occupancy.not_opted_in",
         cudaOccupancyMaxActiveBlocksPerMultiprocessor(&v, plain, 64, 60000));
  VALUE("occupancy.not_opted_in.any", v > 0);
  STATUS("occupancy.bad_flags",
         cudaOccupancyMaxActiveBlocksPerMultiprocessorWithFlags(&v, plain, 64, 0, 8));
  int before, after;
  cudaOccupancyMaxActiveBlocksPerMultiprocessor(&before, plain, 64, 16384);
  cudaFuncSetAttribute(plain, cudaFuncAttributePreferredSharedMemoryCarveout,
                       cudaSharedmemCarveoutMaxL1);
  cudaOccupancyMaxActiveBlocksPerMultiprocessor(&after, plain, 64, 16384);
  VALUE("occupancy.carveout_lowers_it", after < before);
  cudaFuncSetAttribute(plain, cudaFuncAttributePreferredSharedMemoryCarveout, -1);
  cudaFuncSetCacheConfig(plain, cudaFuncCachePreferL1);
  cudaOccupancyMaxActiveBlocksPerMultiprocessor(&after, plain, 64, 16384);
  VALUE("occupancy.prefer_l1_lowers_it", after < before);
  cudaEvent_t e, never;
  cudaStream_t s;
  cudaStreamCreateWithPriority(&s, 0, -1);
  cudaEventCreate(&never);
  float ms;
  STATUS("event.interprocess_with_timing", cudaEventCreateWithFlags(&e, cudaEventInterprocess));
  cudaEventCreate(&e);
  cudaEventRecord(e, s);
  cudaEventSynchronize(e);
  STATUS("event.query_never", cudaEventQuery(never));
  STATUS("event.elapsed_never", cudaEventElapsedTime(&ms, e, never));
  STATUS("event.record_external_outside_capture",
         cudaEventRecordWithFlags(e, s, cudaEventRecordExternal));
  STATUS("event.wait_external_outside_capture", cudaStreamWaitEvent(s, e, cudaEventWaitExternal));
  STATUS("event.destroy_null", cudaEventDestroy(nullptr));
  STATUS("event.record_null", cudaEventRecord(nullptr, s));
  STATUS("stream.destroy_null", cudaStreamDestroy(nullptr));
  STATUS("stream.destroy_per_thread", cudaStreamDestroy(cudaStreamPerThread));
  cudaStreamAttrValue attribute = {};
  STATUS("stream.get_priority_attribute",
         cudaStreamGetAttribute(s, cudaLaunchAttributePriority, &attribute));
  VALUE("stream.priority_attribute", attribute.priority);
  attribute = {};
  attribute.accessPolicyWindow = {d, 1024, 2.0f, cudaAccessPropertyPersisting,
                                  cudaAccessPropertyStreaming};
  STATUS("window.hit_ratio_2",
         cudaStreamSetAttribute(s, cudaStreamAttributeAccessPolicyWindow, &attribute));
  attribute.accessPolicyWindow = {d, 1024, 0.5f, cudaAccessPropertyPersisting,
                                  cudaAccessPropertyPersisting};
  STATUS("window.miss_persisting",
         cudaStreamSetAttribute(s, cudaStreamAttributeAccessPolicyWindow, &attribute));
  cudaMemPool_t pool;
  cudaDeviceGetDefaultMemPool(&pool, 0);
  v = -1;
  cudaMemPoolGetAttribute(pool, cudaMemPoolReuseAllowOpportunistic, &v);
  VALUE("pool.opportunistic", v);
  v = -1;
  cudaMemPoolGetAttribute(pool, cudaMemPoolReuseFollowEventDependencies, &v);
  VALUE("pool.follow_events", v);
  uint64_t big = ~0ull, now = 0;
  cudaMemPoolSetAttribute(pool, cudaMemPoolAttrReleaseThreshold, &big);
  void *p, *q;
  cudaMallocAsync(&p, 1 << 20, s);
  cudaFreeAsync(p, s);
  cudaStreamSynchronize(s);
  cudaMemPoolGetAttribute(pool, cudaMemPoolAttrReservedMemCurrent, &now);
  VALUE("pool.keeps_under_threshold", now > 0);
  cudaMallocAsync(&q, 1 << 20, s);
  cudaFreeAsync(q, s);
  cudaStreamSynchronize(s);
  now = 5;
  STATUS("pool.set_high_nonzero", cudaMemPoolSetAttribute(pool, cudaMemPoolAttrUsedMemHigh, &now));
  unsigned long long g[2];
  ids<<<1, 1>>>((unsigned long long*)d);
  ids<<<1, 1>>>((unsigned long long*)d + 1);
  cudaMemcpy(g, d, 16, cudaMemcpyDeviceToHost);
  VALUE("gridid.differs", g[0] != g[1]);
  cudaFree(d);
}

}  // namespace settings_calls
