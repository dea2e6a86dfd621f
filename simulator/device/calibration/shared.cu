// Shared memory. A `_cycles` figure is for each warp instruction, on a saturated SM.
#include "chains.cuh"

namespace {

constexpr int kUnroll = 32;
constexpr int kWords = 2048;

// Lane i accesses element (i / group % period) × stride.
struct Lanes {
  unsigned group = 1, period = kWarp, stride = 1;
  __device__ unsigned element() const { return threadIdx.x % kWarp / group % period * stride; }
};
constexpr Lanes kDistinct{};
constexpr Lanes kBroadcast{kWarp};
constexpr Lanes kHalfWarps{kWarp / 2};
constexpr Lanes kQuads{4};
constexpr Lanes kEight{1, 8};
constexpr Lanes kOneBank{1, kWarp, kWarp};

// Volatile accesses stay, although nothing uses them.
template <int kBytes>
struct Load {
  static constexpr int kWidth = kBytes;
  static __device__ void access(unsigned address, unsigned&) {
    if constexpr (kBytes == 4) {
      asm volatile("{ .reg .b32 a; ld.volatile.shared.b32 a, [%0]; }" ::"r"(address));
    } else if constexpr (kBytes == 8) {
      asm volatile("{ .reg .b32 a, b; ld.volatile.shared.v2.b32 {a, b}, [%0]; }" ::"r"(address));
    } else {
      asm volatile(
          "{ .reg .b32 a, b, c, d; ld.volatile.shared.v4.b32 {a, b, c, d}, [%0]; }" ::"r"(address));
    }
  }
};

template <int kBytes>
struct Store {
  static constexpr int kWidth = kBytes;
  static __device__ void access(unsigned address, unsigned& value) {
    if constexpr (kBytes == 4) {
      asm volatile("st.volatile.shared.b32 [%0], %1;" ::"r"(address), "r"(value));
    } else {
      asm volatile("st.volatile.shared.v4.b32 [%0], {%1, %1, %1, %1};" ::"r"(address), "r"(value));
    }
  }
};

struct Add {
  static constexpr int kWidth = 4;
  static __device__ void access(unsigned address, unsigned& value) {
    asm volatile("red.shared.add.u32 [%0], %1;" ::"r"(address), "r"(value));
  }
};

struct FetchAndAdd {
  static constexpr int kWidth = 4;
  static __device__ void access(unsigned address, unsigned& value) {
    asm volatile("atom.shared.add.u32 %0, [%1], %0;" : "+r"(value) : "r"(address));
  }
};

// Adding 1 and ignoring the result has an instruction of its own from sm_80 on, ATOMS.POPC.INC.
struct Increment {
  static constexpr int kWidth = 4;
  static __device__ void access(unsigned address, unsigned&) {
    asm volatile("red.shared.add.u32 [%0], 1;" ::"r"(address));
  }
};

template <typename Access>
__global__ void __launch_bounds__(kFullBlock) repeat_access(Probe probe, Lanes lanes) {
  __shared__ __align__(16) unsigned words[kWords];
  const unsigned address = shared_address(words) + lanes.element() * Access::kWidth;
  unsigned value = threadIdx.x;
  const long long started = probe.start();
#pragma unroll 1
  for (int i = 0; i < probe.iterations; ++i) {
#pragma unroll
    for (int k = 0; k < kUnroll; ++k) Access::access(address, value);
  }
  probe.keep(value);
  probe.stop(started);
}

template <typename Access>
double cycles_each(Lanes lanes) {
  return block_cycles(repeat_access<Access>, kFullBlock, lanes) / kUnroll / kFullBlockWarps;
}

// Each lane's word holds its own address.
struct Chase {
  unsigned address;
  __device__ Chase(unsigned, unsigned) {
    __shared__ unsigned words[kWarp];
    address = words[threadIdx.x] = shared_address(&words[threadIdx.x]);
  }
  __device__ void step() { asm volatile("ld.shared.b32 %0, [%0];" : "+r"(address)::"memory"); }
  __device__ unsigned result() const { return address; }
};

void loads() {
  record("shared_latency", block_cycles(one_chain<Chase>, kWarp) / kChainUnroll, "cycles");
  const double one_wavefront = cycles_each<Load<4>>(kDistinct);
  record("lds32_cycles", one_wavefront, "cycles");
  record("lds64_cycles", cycles_each<Load<8>>(kDistinct), "cycles");
  record("lds128_cycles", cycles_each<Load<16>>(kDistinct), "cycles");
  record("lds32_broadcast_cycles", cycles_each<Load<4>>(kBroadcast), "cycles");
  record("lds64_broadcast_cycles", cycles_each<Load<8>>(kBroadcast), "cycles");
  record("lds128_broadcast_cycles", cycles_each<Load<16>>(kBroadcast), "cycles");
  record("lds64_pairs_cycles", cycles_each<Load<8>>(kHalfWarps), "cycles");
  record("lds128_pairs_cycles", cycles_each<Load<16>>(kHalfWarps), "cycles");
  record("lds128_eight_cycles", cycles_each<Load<16>>(kEight), "cycles");
  record("lds128_quads_cycles", cycles_each<Load<16>>(kQuads), "cycles");
  record("shared_conflict_cycles", (cycles_each<Load<4>>(kOneBank) - one_wavefront) / (kWarp - 1),
         "cycles");
}

void stores() {
  record("sts32_cycles", cycles_each<Store<4>>(kDistinct), "cycles");
  record("sts128_cycles", cycles_each<Store<16>>(kDistinct), "cycles");
}

// What each further lane on one address adds.
template <typename Access>
double collision_cycles() {
  return (cycles_each<Access>(kBroadcast) - cycles_each<Access>(kDistinct)) / (kWarp - 1);
}

void atomics() {
  record("shared_atomic_cycles", cycles_each<Add>(kDistinct), "cycles");
  record("shared_atomic_collision_cycles", collision_cycles<FetchAndAdd>(), "cycles");
  record("shared_increment_cycles", cycles_each<Increment>(kDistinct), "cycles");
  record("shared_increment_broadcast_cycles", cycles_each<Increment>(kBroadcast), "cycles");
  record("shared_increment_one_bank_cycles", cycles_each<Increment>(kOneBank), "cycles");
  record("shared_atomic_latency",
         block_cycles(repeat_access<FetchAndAdd>, kWarp, kDistinct) / kUnroll, "cycles");
}

const Family family("shared", {loads, stores, atomics});

}  // namespace
