// Atomic additions in global memory, by the whole GPU.
#include <algorithm>
#include <cmath>

#include "traffic.cuh"

namespace {

template <typename T>
struct Add {
  __device__ unsigned operator()(char* address, unsigned) const {
    atomicAdd(reinterpret_cast<T*>(address), T{1});
    return 0;
  }
};

struct FirstLaneAdds {
  __device__ unsigned operator()(char* address, unsigned i) const {
    return threadIdx.x % kWarp == 0 ? Add<unsigned>{}(address, i) : 0;
  }
};

__global__ void dependent_atomics(Probe probe, unsigned* data) {
  unsigned index = threadIdx.x;
  const long long started = probe.start();
#pragma unroll 1
  for (int i = 0; i < probe.iterations; ++i)
    index += kLine / 4 + (atomicAdd(&data[index], 1) & probe.zero);
  probe.keep(index);
  probe.stop(started);
}

void contended() {
  const InOrder one_word{4, 4}, one_line{kLine, 4};
  record("atomic_same_address_ns", 1 / gpu_per_ns<Add<float>>(one_word, 1 << 20), "ns");
  record("atomic_same_address_int_ns", kWarp / gpu_per_ns<FirstLaneAdds>(one_word, 1 << 24), "ns");
  record("atomic_same_line_ns", kWarp / gpu_per_ns<Add<float>>(one_line, 1 << 24), "ns");
  record("atomic_same_line_int_ns", kWarp / gpu_per_ns<Add<unsigned>>(one_line, 1 << 24), "ns");
}

// The L2 does one slice's atomics one after another, and neighbouring lines may be in the same
// slice. This is the most bytes that behave as one, in sets of up to 4 KB.
void slices() {
  const auto rate = [](unsigned bytes) {
    return gpu_per_ns<Add<unsigned>>(InOrder{bytes, 4}, 1 << 24);
  };
  const double one_line = rate(kLine);
  double most = kLine;
  for (unsigned bytes = 2 * kLine; bytes <= 4 * kKB; bytes *= 2)
    most = std::max(most, bytes * one_line / rate(bytes));
  record("atomic_slice_bytes", std::exp2(std::round(std::log2(most))), "bytes");
}

// A request is a lane's at random addresses, and a warp's at consecutive ones.
void spread() {
  const double scattered = gpu_per_ns<Add<unsigned>>(AtRandom<1, 4>{4 * kMB}, 1 << 26);
  const double coalesced = gpu_per_ns<Add<float>>(InOrder{4 * kMB, 4}, 1 << 28) / kWarp;
  record("atomic_requests_per_cycle", scattered / clock_ghz(), "requests/cycle");
  record("atomic_line_requests_per_cycle", coalesced / clock_ghz(), "requests/cycle");
}

void latency() {
  record("atomic_latency", block_cycles(dependent_atomics, 1, reinterpret_cast<unsigned*>(arena())),
         "cycles");
}

const Family family("atomics", {contended, slices, spread, latency});

}  // namespace
