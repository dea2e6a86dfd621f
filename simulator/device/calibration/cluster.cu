// What came with sm_90: clusters, each other's shared memory, and bulk copies with their mbarriers.
#include "harness.cuh"

#if TARGET_ARCH >= 900
namespace {

constexpr int kUnroll = 16;
constexpr int kStages = 6;
constexpr unsigned kStageBytes = 16 * kKB;

__device__ void cluster_sync() {
  asm volatile("barrier.cluster.arrive.aligned; barrier.cluster.wait.aligned;" ::: "memory");
}

// The same variable in the other block of a cluster of two.
__device__ unsigned remote_address(const void* local) {
  unsigned address;
  asm("mapa.shared::cluster.u32 %0, %1, %2;"
      : "=r"(address)
      : "r"(shared_address(local)), "r"(blockIdx.x ^ 1));
  return address;
}

// An mbarrier that expects one arrival.
struct Mbarrier {
  unsigned long long state;

  __device__ void init() {
    asm volatile("mbarrier.init.shared.b64 [%0], 1; fence.proxy.async;" ::"r"(shared_address(this))
                 : "memory");
  }
  __device__ void arrive() {
    asm volatile("mbarrier.arrive.shared.b64 _, [%0];" ::"r"(shared_address(this)) : "memory");
  }
  // Arrives, and starts a copy that completes the phase.
  __device__ void copy(void* to, const void* from, unsigned bytes) {
    asm volatile(R"(
      mbarrier.arrive.expect_tx.shared.b64 _, [%0], %3;
      cp.async.bulk.shared::cluster.global.mbarrier::complete_tx::bytes [%1], [%2], %3, [%0];)" ::
                     "r"(shared_address(this)),
                 "r"(shared_address(to)), "l"(from), "r"(bytes)
                 : "memory");
  }
  __device__ void wait(unsigned phase) {
    asm volatile(R"({
      .reg .pred done;
    again:
      mbarrier.try_wait.parity.shared.b64 done, [%0], %1;
      @!done bra again;
    })" ::"r"(shared_address(this)),
                 "r"(phase % 2)
                 : "memory");
  }
};

__global__ void arrive_and_wait(Probe probe) {
  __shared__ Mbarrier barrier;
  barrier.init();
  const long long started = probe.start();
#pragma unroll 4
  for (int i = 0; i < probe.iterations; ++i) {
    barrier.arrive();
    barrier.wait(i);
  }
  probe.stop(started);
}

// One thread keeps kInFlight copies going. It reads the same megabytes round and round.
template <int kInFlight>
__global__ void copy_in_bulk(Probe probe, const char* data, unsigned bytes) {
  extern __shared__ __align__(128) char stages[];
  __shared__ Mbarrier barriers[kInFlight];
  for (Mbarrier& barrier : barriers) barrier.init();
  const long long started = probe.start();
  unsigned offset = 0;
#pragma unroll 1
  for (int i = 0; i <= probe.iterations; ++i) {
    for (int s = 0; s < kInFlight; ++s, offset = (offset + bytes) % (4 * kMB)) {
      if (i > 0) barriers[s].wait(i - 1);
      if (i < probe.iterations) barriers[s].copy(stages + s * bytes, data + offset, bytes);
    }
  }
  probe.stop(started);
}

// Without kFence it is the barrier alone. cluster.sync() has a device-wide fence before it.
template <bool kFence>
__global__ void __cluster_dims__(2, 1, 1) cluster_barriers(Probe probe) {
  cluster_sync();
  const long long started = probe.start();
#pragma unroll 4
  for (int i = 0; i < probe.iterations; ++i) {
    if (kFence) cluster_sync();
    if (!kFence)
      asm volatile("barrier.cluster.arrive.relaxed.aligned; barrier.cluster.wait.aligned;");
  }
  probe.stop(started);
}

// Each block's word holds the address by which the other block knows it.
__global__ void __cluster_dims__(2, 1, 1) chase_remote(Probe probe) {
  __shared__ unsigned word;
  unsigned address = remote_address(&word);
  cluster_sync();
  asm volatile("st.shared::cluster.b32 [%0], %0;" ::"r"(address) : "memory");
  cluster_sync();
  const long long started = probe.start();
#pragma unroll 16
  for (int i = 0; i < probe.iterations; ++i)
    asm volatile("ld.shared::cluster.b32 %0, [%0];" : "+r"(address));
  probe.keep(address);
  probe.stop(started);
  cluster_sync();
}

__global__ void __cluster_dims__(2, 1, 1) __launch_bounds__(kFullBlock) read_remote(Probe probe) {
  __shared__ uint4 vectors[kFullBlock + kUnroll * kWarp];
  unsigned address = remote_address(&vectors[threadIdx.x]), folded = 0;
  cluster_sync();
  const long long started = probe.start();
#pragma unroll 1
  for (int i = 0; i < probe.iterations; ++i, address += probe.zero) {
#pragma unroll
    for (int k = 0; k < kUnroll; ++k) {
      uint4 v;
      asm volatile("ld.shared::cluster.v4.b32 {%0, %1, %2, %3}, [%4];"
                   : "=r"(v.x), "=r"(v.y), "=r"(v.z), "=r"(v.w)
                   : "r"(address + k * kWarp * 16));
      folded ^= fold(v);
    }
  }
  probe.keep(folded);
  probe.stop(started);
  cluster_sync();
}

// Each lane adds to a word of its own choosing.
__global__ void __cluster_dims__(2, 1, 1) __launch_bounds__(kFullBlock) add_remote(Probe probe) {
  __shared__ unsigned words[4096];
  const unsigned first = remote_address(words);
  cluster_sync();
  const long long started = probe.start();
#pragma unroll 4
  for (int i = 0; i < probe.iterations; ++i) {
    const unsigned address = first + scramble(i * kFullBlock + threadIdx.x) % 4096 * 4;
    asm volatile("red.shared::cluster.add.u32 [%0], %1;" ::"r"(address), "r"(i) : "memory");
  }
  cluster_sync();
  probe.stop(started);
}

double pair_cycles(void (*kernel)(Probe), int threads) {
  const Probe probe = make_probe(256);
  for (int run = 0; run < 2; ++run) kernel<<<2, threads>>>(probe);
  return read_cycles(probe, 2);
}

template <int kInFlight>
double copy_cycles(unsigned bytes) {
  const Probe probe = make_probe(256);
  check(cudaFuncSetAttribute(copy_in_bulk<kInFlight>, cudaFuncAttributeMaxDynamicSharedMemorySize,
                             kInFlight * bytes));
  for (int run = 0; run < 2; ++run)
    copy_in_bulk<kInFlight><<<1, 1, kInFlight * bytes>>>(probe, arena(), bytes);
  return read_cycles(probe) / kInFlight;
}

void bulk_copies() {
  record("mbarrier_latency", block_cycles(arrive_and_wait, 1), "cycles");
  record("bulk_copy_latency", copy_cycles<1>(kLine), "cycles");
  record("bulk_bytes_per_cycle", kStageBytes / copy_cycles<kStages>(kStageBytes), "bytes/cycle");
}

void clusters() {
  constexpr double kBytes = sizeof(uint4) * kFullBlock * kUnroll;
  record("cluster_barrier_latency", pair_cycles(cluster_barriers<false>, kWarp), "cycles");
  record("cluster_sync_latency", pair_cycles(cluster_barriers<true>, kWarp), "cycles");
  record("remote_shared_latency", pair_cycles(chase_remote, 1), "cycles");
  record("remote_shared_bytes_per_cycle", kBytes / pair_cycles(read_remote, kFullBlock),
         "bytes/cycle");
  record("remote_shared_lane_cycles", pair_cycles(add_remote, kFullBlock) / kFullBlock, "cycles");
}

const Family family("cluster", {bulk_copies, clusters});

}  // namespace
#endif
