// Hopper's asynchronous instructions, as thin as inline PTX allows.
#pragma once

#include <cuda.h>
#include <cudaTypedefs.h>

#include <cstdint>

#define INLINE __device__ __forceinline__

inline PFN_cuTensorMapEncodeTiled_v12000 tensor_map_encoder() {
  void* function = nullptr;
#if CUDART_VERSION >= 12050
  cudaGetDriverEntryPointByVersion("cuTensorMapEncodeTiled", &function, 12000, cudaEnableDefault);
#else
  cudaGetDriverEntryPoint("cuTensorMapEncodeTiled", &function, cudaEnableDefault);
#endif
  return reinterpret_cast<PFN_cuTensorMapEncodeTiled_v12000>(function);
}

INLINE unsigned shared(const void* pointer) { return __cvta_generic_to_shared(pointer); }

INLINE void proxy_fence() { asm volatile("fence.proxy.async.shared::cta;" ::: "memory"); }

INLINE void global_proxy_fence() { asm volatile("fence.proxy.async.global;" ::: "memory"); }

INLINE void init(uint64_t* barrier, int count) {
  asm volatile("mbarrier.init.shared.b64 [%0], %1;" ::"r"(shared(barrier)), "r"(count) : "memory");
}

INLINE void arrive(uint64_t* barrier) {
  asm volatile("mbarrier.arrive.shared.b64 _, [%0];" ::"r"(shared(barrier)) : "memory");
}

INLINE void expect(uint64_t* barrier, int bytes) {
  asm volatile("mbarrier.arrive.expect_tx.shared.b64 _, [%0], %1;" ::"r"(shared(barrier)),
               "r"(bytes)
               : "memory");
}

INLINE bool try_wait(uint64_t* barrier, int parity) {
  int done;
  asm volatile(
      "{ .reg .pred p; mbarrier.try_wait.parity.shared.b64 p, [%1], %2; selp.b32 %0, 1, 0, p; }"
      : "=r"(done)
      : "r"(shared(barrier)), "r"(parity)
      : "memory");
  return done;
}

INLINE void wait(uint64_t* barrier, int phase) {
  while (!try_wait(barrier, phase % 2)) continue;
}

INLINE void bulk_load(void* to, const void* from, int bytes, uint64_t* barrier) {
  asm volatile(
      "cp.async.bulk.shared::cluster.global.mbarrier::complete_tx::bytes [%0], [%1], %2, [%3];" ::
          "r"(shared(to)),
      "l"(from), "r"(bytes), "r"(shared(barrier))
      : "memory");
}

INLINE void bulk_store(void* to, const void* from, int bytes) {
  asm volatile("cp.async.bulk.global.shared::cta.bulk_group [%0], [%1], %2;" ::"l"(to),
               "r"(shared(from)), "r"(bytes)
               : "memory");
}

INLINE void bulk_commit() { asm volatile("cp.async.bulk.commit_group;" ::: "memory"); }

template <int kPending>
INLINE void bulk_wait() {
  asm volatile("cp.async.bulk.wait_group.read %0;" ::"n"(kPending) : "memory");
}

INLINE void bulk_wait_for_writes() { asm volatile("cp.async.bulk.wait_group 0;" ::: "memory"); }

#define TENSOR_OPERANDS                                                                    \
  ::"r"(shared(tile)), "l"(map), "r"(shared(barrier)), "r"(at[0]), "r"(at[1]), "r"(at[2]), \
      "r"(at[3]), "r"(at[4]) : "memory"
#define EACH_RANK(COPY)      \
  COPY(1, "%3");             \
  COPY(2, "%3, %4");         \
  COPY(3, "%3, %4, %5");     \
  COPY(4, "%3, %4, %5, %6"); \
  COPY(5, "%3, %4, %5, %6, %7")
#define TENSOR_LOAD(RANK, AT)                                                          \
  if (rank == RANK)                                                                    \
  asm volatile("cp.async.bulk.tensor." #RANK                                           \
               "d.shared::cluster.global.mbarrier::complete_tx::bytes [%0], [%1, {" AT \
               "}], "                                                                  \
               "[%2];" TENSOR_OPERANDS)
#define TENSOR_STORE(RANK, AT)                                                           \
  if (rank == RANK)                                                                      \
  asm volatile("cp.async.bulk.tensor." #RANK "d.global.shared::cta.bulk_group [%1, {" AT \
               "}], [%0];" TENSOR_OPERANDS)

INLINE void tensor_load(void* tile, const CUtensorMap* map, int rank, const int (&at)[5],
                        uint64_t* barrier) {
  EACH_RANK(TENSOR_LOAD);
}

INLINE void tensor_store(const void* tile, const CUtensorMap* map, int rank, const int (&at)[5]) {
  const void* barrier = tile;  // a store has none
  EACH_RANK(TENSOR_STORE);
}

INLINE void wgmma_fence() { asm volatile("wgmma.fence.sync.aligned;" ::: "memory"); }
INLINE void wgmma_commit() { asm volatile("wgmma.commit_group.sync.aligned;" ::: "memory"); }

template <int kPending>
INLINE void wgmma_wait() {
  asm volatile("wgmma.wait_group.sync.aligned %0;" ::"n"(kPending) : "memory");
}

// `swizzle` is 0 for none, 1 for 128 bytes, 2 for 64 and 3 for 32.
__host__ __device__ inline uint64_t descriptor(uint64_t address, uint64_t leading, uint64_t stride,
                                               uint64_t swizzle, uint64_t base_offset = 0) {
  return (address & 0x3FFFF) >> 4 | leading >> 4 << 16 | stride >> 4 << 32 | base_offset << 49 |
         swizzle << 62;
}

// Commits a product of 64 x 8 x 16 halves, whose factors both lie in the tile's first 2 KB.
INLINE void multiply(float (&sums)[4], const void* tile, bool adds, bool fences = true) {
  if (fences) wgmma_fence();
  asm volatile(
      "{ .reg .pred p; setp.ne.b32 p, %5, 0;"
      "wgmma.mma_async.sync.aligned.m64n8k16.f32.f16.f16 {%0, %1, %2, %3}, %4, %4, p, 1, 1, 0, 0; }"
      : "+f"(sums[0]), "+f"(sums[1]), "+f"(sums[2]), "+f"(sums[3])
      : "l"(descriptor(shared(tile), 128, 256, 0)), "r"(int{adds})
      : "memory");
  wgmma_commit();
}

INLINE void wait_for(float (&sums)[4]) {
  wgmma_wait<0>();
  for (float& sum : sums) asm volatile("" : "+f"(sum)::"memory");
}

INLINE void multicast(void* to, const void* from, int bytes, uint64_t* barrier, uint16_t blocks) {
  asm volatile(
      "cp.async.bulk.shared::cluster.global.mbarrier::complete_tx::bytes.multicast::cluster"
      " [%0], [%1], %2, [%3], %4;" ::"r"(shared(to)),
      "l"(from), "r"(bytes), "r"(shared(barrier)), "h"(blocks)
      : "memory");
}

// `to` and `barrier` are meant in the block of that rank.
INLINE void send(void* to, const void* from, int bytes, uint64_t* barrier, int rank) {
  asm volatile(
      "{ .reg .b32 to, barrier; mapa.shared::cluster.u32 to, %0, %4;"
      "mapa.shared::cluster.u32 barrier, %3, %4;"
      "cp.async.bulk.shared::cluster.shared::cta.mbarrier::complete_tx::bytes"
      " [to], [%1], %2, [barrier]; }" ::"r"(shared(to)),
      "r"(shared(from)), "r"(bytes), "r"(shared(barrier)), "r"(rank)
      : "memory");
}

INLINE void arrive_at(uint64_t* barrier, int rank) {
  asm volatile(
      "{ .reg .b32 remote; mapa.shared::cluster.u32 remote, %0, %1;"
      "mbarrier.arrive.shared::cluster.b64 _, [remote]; }" ::"r"(shared(barrier)),
      "r"(rank)
      : "memory");
}

INLINE void cluster_barrier() {
  asm volatile("barrier.cluster.arrive; barrier.cluster.wait;" ::: "memory");
}
