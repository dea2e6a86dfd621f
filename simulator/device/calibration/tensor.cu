// The tensor cores: mma from sm_80 on, the ldmatrix that feeds it, and Hopper's wgmma.
#include "chains.cuh"

namespace {

// Lane i receives word i of the first matrix, and that word holds the address of row i.
struct Ldsm {
  unsigned row;
  __device__ Ldsm(unsigned seed, unsigned unknown) {
    __shared__ uint4 rows[kWarp];
    const unsigned lane = threadIdx.x % kWarp;
    reinterpret_cast<unsigned*>(rows)[lane] = shared_address(&rows[lane]);
    row = shared_address(&rows[lane]) + seed * unknown;
  }
  __device__ void step() {
    asm volatile(
        "{ .reg .b32 b, c, d; ldmatrix.sync.aligned.m8n8.x4.shared.b16 {%0, b, c, d}, [%0]; }"
        : "+r"(row)::"memory");
  }
  __device__ unsigned result() const { return row; }
};

void matrix_loads() { record_chain<Ldsm>("ldsm"); }

#if TARGET_ARCH >= 800
// Two halves of random sign and mantissa, small enough that no sum overflows.
__device__ unsigned random_pair(unsigned seed) {
  return (scramble(seed) & 0x83ff83ffu) | 0x38003800u;
}

template <typename Sum>
struct Fragments {
  unsigned a[4], b[2];
  Sum c[4];
  __device__ Fragments(unsigned seed, unsigned unknown) {
    for (int k = 0; k < 4; ++k) a[k] = random_pair(threadIdx.x * 8 + k + unknown);
    for (int k = 0; k < 2; ++k) b[k] = random_pair(threadIdx.x * 8 + k + 4);
    for (int k = 0; k < 4; ++k) c[k] = seed * (k + 1);
  }
  __device__ Sum result() const { return c[0] + c[1] + c[2] + c[3]; }
};

#define MMA(form, sum)                                                            \
  asm volatile("mma.sync.aligned." form                                           \
               " {%0, %1, %2, %3}, {%4, %5, %6, %7}, {%8, %9}, {%0, %1, %2, %3};" \
               : sum(c[0]), sum(c[1]), sum(c[2]), sum(c[3])                       \
               : "r"(a[0]), "r"(a[1]), "r"(a[2]), "r"(a[3]), "r"(b[0]), "r"(b[1]))

struct Hmma : Fragments<float> {
  using Fragments::Fragments;
  __device__ void step() { MMA("m16n8k16.row.col.f32.f16.f16.f32", "+f"); }
};

struct HmmaTf32 : Fragments<float> {
  using Fragments::Fragments;
  __device__ void step() { MMA("m16n8k8.row.col.f32.tf32.tf32.f32", "+f"); }
};

struct Imma : Fragments<int> {
  using Fragments::Fragments;
  __device__ void step() { MMA("m16n8k32.row.col.s32.s8.s8.s32", "+r"); }
};

struct Dmma {
  double a, c[2];
  __device__ Dmma(unsigned seed, unsigned unknown) : a(unknown), c{1.0 * seed, 2.0 * seed} {}
  __device__ void step() {
    asm volatile("mma.sync.aligned.m8n8k4.row.col.f64.f64.f64.f64 {%0, %1}, {%2}, {%2}, {%0, %1};"
                 : "+d"(c[0]), "+d"(c[1])
                 : "d"(a));
  }
  __device__ double result() const { return c[0] + c[1]; }
};

void warp_products() {
  record_chain<Hmma>("hmma");
  record_chain<HmmaTf32>("hmma_tf32");
  record_chain<Imma>("imma");
  record_chain<Dmma>("dmma");
}
#endif

#if TARGET_ARCH == 900
constexpr int kWarpgroup = 4 * kWarp;
constexpr int kTileRowWords = 32;  // 64 values, which are four steps of 16 along k.

// Fills the shared tiles of A (64 rows) and B (256 rows), and describes them with 128-byte swizzle
// (PTX ISA, "Matrix Descriptor Format").
struct Tiles {
  unsigned long long a, b;
  __device__ Tiles() {
    constexpr int kWords = (64 + 256) * kTileRowWords;
    __shared__ __align__(1024) unsigned words[kWords];
    for (int i = threadIdx.x; i < kWords; i += blockDim.x) words[i] = random_pair(i);
    asm volatile("fence.proxy.async.shared::cta;" ::: "memory");
    a = describe(words);
    b = describe(words + 64 * kTileRowWords);
  }
  static __device__ unsigned long long describe(const unsigned* tile) {
    return (shared_address(tile) & 0x3ffff) >> 4 | 1ull << 16 | (1024ull >> 4) << 32 | 1ull << 62;
  }
};

#define SUMS_4(i) "+f"(d[i]), "+f"(d[i + 1]), "+f"(d[i + 2]), "+f"(d[i + 3])
#define SUMS_16(i) SUMS_4(i), SUMS_4(i + 4), SUMS_4(i + 8), SUMS_4(i + 12)
#define SUMS_64(i) SUMS_16(i), SUMS_16(i + 16), SUMS_16(i + 32), SUMS_16(i + 48)
// The operands %t0 to %t9.
#define TEN(t)                                                                                     \
  "%" #t "0, %" #t "1, %" #t "2, %" #t "3, %" #t "4, %" #t "5, %" #t "6, %" #t "7, %" #t "8, %" #t \
  "9, "

__device__ void wgmma_m64n256k16(float (&d)[128], unsigned long long a, unsigned long long b) {
  // clang-format off
  asm volatile("wgmma.mma_async.sync.aligned.m64n256k16.f32.f16.f16 {"
               TEN() TEN(1) TEN(2) TEN(3) TEN(4) TEN(5) TEN(6) TEN(7) TEN(8) TEN(9) TEN(10) TEN(11)
               "%120, %121, %122, %123, %124, %125, %126, %127}, %128, %129, 1, 1, 1, 0, 0;"
               : SUMS_64(0), SUMS_64(64) : "l"(a), "l"(b));
  // clang-format on
}

__global__ void __launch_bounds__(2 * kWarpgroup) large_wgmmas(Probe probe) {
  const Tiles tiles;
  float d[128] = {};
  const long long started = probe.start();
#pragma unroll 1
  for (int i = 0; i < probe.iterations; ++i) {
    asm volatile("wgmma.fence.sync.aligned;");
    for (int k = 0; k < 4; ++k) wgmma_m64n256k16(d, tiles.a + 2 * k, tiles.b + 2 * k);
    asm volatile("wgmma.commit_group.sync.aligned; wgmma.wait_group.sync.aligned 0;");
  }
  probe.stop(started);
  probe.keep(d[0]);
}

__global__ void small_wgmmas(Probe probe) {
  const Tiles tiles;
  float d[4] = {};
  const long long started = probe.start();
#pragma unroll 1
  for (int i = 0; i < probe.iterations; ++i) {
    asm volatile(R"(
      wgmma.fence.sync.aligned;
      wgmma.mma_async.sync.aligned.m64n8k16.f32.f16.f16 {%0, %1, %2, %3}, %4, %5, 1, 1, 1, 0, 0;
      wgmma.commit_group.sync.aligned;
      wgmma.wait_group.sync.aligned 0;)"
                 : SUMS_4(0)
                 : "l"(tiles.a), "l"(tiles.b));
  }
  probe.stop(started);
  probe.keep(d[0]);
}

// Of two warpgroups, one keeps the tensor cores busy while the other waits.
void warpgroup_products() {
  constexpr double kFlops = 2 * 4 * (2.0 * 64 * 256 * 16);
  record("hgmma_flops_per_cycle", kFlops / block_cycles(large_wgmmas, 2 * kWarpgroup),
         "flops/cycle");
  record("hgmma_latency", block_cycles(small_wgmmas, kWarpgroup), "cycles");
}
#endif

#if TARGET_ARCH >= 800
// The clock that the GPU's power allows while every tensor core works, for some milliseconds.
void tensor_clock() {
#if TARGET_ARCH == 900
  const Probe probe = make_probe(8192);
  const double ns = median_ns([&] { large_wgmmas<<<sm_count(), 2 * kWarpgroup>>>(probe); });
#else
  const Probe probe = make_probe(256);
  const double ns = median_ns([&] { four_chains<Hmma><<<sm_count(), kFullBlock>>>(probe); });
#endif
  record("tensor_clock_ghz", read_cycles(probe, sm_count()) * probe.iterations / ns, "GHz");
}
#endif

#if TARGET_ARCH == 900
const Family family("tensor", {matrix_loads, warp_products, warpgroup_products, tensor_clock});
#elif TARGET_ARCH >= 800
const Family family("tensor", {matrix_loads, warp_products, tensor_clock});
#else
const Family family("tensor", {matrix_loads});
#endif

}  // namespace
