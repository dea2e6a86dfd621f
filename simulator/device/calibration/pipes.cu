// The arithmetic pipelines, and the instructions that work across a warp.
#include <cuda_fp16.h>

#include "chains.cuh"

namespace {

template <typename T>
struct Scalar {
  T x, operand;
  __device__ Scalar(unsigned seed, unsigned unknown) : x(seed), operand(unknown) {}
  __device__ T result() const { return x; }
};

struct Ffma : Scalar<float> {
  using Scalar::Scalar;
  __device__ void step() { x = fmaf(x, 0.5f, operand); }
};

struct Dfma : Scalar<double> {
  using Scalar::Scalar;
  __device__ void step() { x = fma(x, 0.5, operand); }
};

struct Hfma2 : Scalar<unsigned> {
  using Scalar::Scalar;
  __device__ void step() { asm("fma.rn.f16x2 %0, %0, %0, %1;" : "+r"(x) : "r"(operand)); }
};

struct Imad : Scalar<unsigned> {
  using Scalar::Scalar;
  __device__ void step() { asm("mad.lo.u32 %0, %0, %1, 3;" : "+r"(x) : "r"(operand)); }
};

// Both halves of a product are the next one's factors, so that neither can be left out.
struct ImadWide : Scalar<unsigned long long> {
  __device__ ImadWide(unsigned seed, unsigned unknown) : Scalar(seed, unknown) {
    x |= operand << 32;
  }
  __device__ void step() {
    asm("{ .reg .b32 low, high; mov.b64 {low, high}, %0; mul.wide.u32 %0, low, high; }" : "+l"(x));
  }
};

// LOP3. An addition would not do: the compiler moves some of those to the IMAD pipeline.
struct Alu : Scalar<unsigned> {
  using Scalar::Scalar;
  __device__ void step() { asm("lop3.b32 %0, %0, %1, 0x55, 0x6a;" : "+r"(x) : "r"(operand)); }
};

struct Mufu : Scalar<float> {
  using Scalar::Scalar;
  __device__ void step() { asm("ex2.approx.ftz.f32 %0, %0;" : "+f"(x)); }
};

struct FloatToInt : Scalar<int> {
  using Scalar::Scalar;
  __device__ void step() { x = __float2int_rz(__int_as_float(x)); }
};

// I2F, or from sm_86 on the faster I2FP.
struct IntToFloat : Scalar<int> {
  using Scalar::Scalar;
  __device__ void step() { x = __float_as_int(__int2float_rn(x)); }
};

struct FloatToDouble : Scalar<int> {
  using Scalar::Scalar;
  __device__ void step() { x = __double2hiint(__int_as_float(x)); }
};

struct PackHalves : Scalar<float> {
  using Scalar::Scalar;
  __device__ void step() {
    const half2 packed = __floats2half2_rn(x, operand);
    memcpy(&x, &packed, sizeof x);
  }
};

struct Popc : Scalar<unsigned> {
  using Scalar::Scalar;
  __device__ void step() { asm("popc.b32 %0, %0;" : "+r"(x)); }
};

struct Shfl : Scalar<unsigned> {
  using Scalar::Scalar;
  __device__ void step() { x = __shfl_xor_sync(kAllLanes, x, 1); }
};

struct Vote {
  bool x;
  __device__ Vote(unsigned seed, unsigned unknown) : x(seed == unknown + 3) {}
  __device__ void step() { x = __any_sync(kAllLanes, x); }
  __device__ int result() const { return x ? 0x5eed : 0; }
};

// MATCH takes a turn for each distinct value. Lanes that start equal, or distinct, stay so.
template <bool kDistinct>
struct Match : Scalar<unsigned> {
  __device__ Match(unsigned seed, unsigned unknown)
      : Scalar(kDistinct ? seed : seed * unknown, unknown) {}
  __device__ void step() { x = __match_any_sync(kAllLanes, x); }
};

#if TARGET_ARCH >= 800
// REDUX writes a uniform register, so each step includes the move back.
struct Redux : Scalar<unsigned> {
  using Scalar::Scalar;
  __device__ void step() { x = __reduce_add_sync(kAllLanes, x); }
};
#endif

__constant__ unsigned zero_offsets[16];

struct Ldc : Scalar<unsigned> {
  __device__ Ldc(unsigned seed, unsigned unknown) : Scalar(seed * unknown, unknown) {}
  __device__ void step() {
    x = *reinterpret_cast<const unsigned*>(reinterpret_cast<const char*>(zero_offsets) + x);
  }
};

constexpr int kConflicts = 32;

// A register's bank is its number modulo 2. Vectors are loaded into aligned registers, so every x
// and z is in bank 0. No two FFMAs share an operand, which leaves nothing to reuse.
__global__ void one_bank_ffma(Probe probe, float4* quads, float2* pairs) {
  quads += threadIdx.x * kConflicts;
  pairs += threadIdx.x * kConflicts;
  float4 a[kConflicts];
  float2 b[kConflicts];
  for (int k = 0; k < kConflicts; ++k) a[k] = quads[k], b[k] = pairs[k];
  const long long started = probe.start();
#pragma unroll 1
  for (int i = 0; i < probe.iterations * kConflicts; ++i) {
    for (int k = 0; k < kConflicts; ++k) a[k].x = fmaf(a[k].z, b[k].x, a[k].x);
  }
  probe.stop(started);
  for (int k = 0; k < kConflicts; ++k) quads[k] = a[k], pairs[k] = b[k];
}

void arithmetic() {
  record_chain<Ffma>("ffma");
  record_chain<Dfma>("dfma");
  record_chain<Hfma2>("hfma2");
  record_chain<Imad>("imad");
  record_chain<ImadWide>("imad_wide");
  record_chain<Alu>("alu");
  record_chain<Mufu>("mufu");
  record_chain<Popc>("popc");
}

void conversions() {
  record_chain<FloatToInt>("convert");
  record_chain<IntToFloat>("i2f");
  record_chain<FloatToDouble>("convert_double");
  record_chain<PackHalves>("f2fp");
}

void across_lanes() {
  record_chain<Shfl>("shfl");
  record_chain<Vote>("vote");
  record_chain<Match<false>>("match");
  record_chain<Match<true>>("match_distinct");
#if TARGET_ARCH >= 800
  record_chain<Redux>("redux");
#endif
}

void constant_loads() { record_chain<Ldc>("ldc"); }

// The loop's own three instructions take a cycle each.
void register_banks() {
  constexpr int kWarpsEach = 2;
  const double cycles =
      block_cycles(one_bank_ffma, kWarpsEach * kSchedulers * kWarp,
                   reinterpret_cast<float4*>(arena()), reinterpret_cast<float2*>(arena() + kMB));
  const double iteration = cycles / kConflicts / kWarpsEach;
  record("ffma_conflict_interval", (iteration - 3) / kConflicts, "cycles");
}

const Family family("pipes",
                    {arithmetic, conversions, across_lanes, constant_loads, register_banks});

}  // namespace
