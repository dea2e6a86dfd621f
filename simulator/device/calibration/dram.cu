// Device memory: its latency, idle and under load, and its rates for streams and for random places.
#include <stdexcept>
#include <vector>

#include "chase.cuh"
#include "traffic.cuh"

namespace {

constexpr unsigned kVectors = kGB / sizeof(uint4);
constexpr InOrder kStream{kGB, sizeof(uint4)};

double cold_latency(bool shuffled, int blocks, int threads) {
  const Trail trail = lay_trail(512 * kMB, shuffled);
  flush_l2();
  return chase_cycles(trail, blocks, threads, 512, 2048);
}

constexpr unsigned kRunVectors = 4 * kKB / sizeof(uint4), kRuns = kVectors / kRunVectors;

// Each step waits for 4 KB in a row, at a random place.
__global__ void load_runs(Probe probe, const uint4* data) {
  unsigned step = blockIdx.x * probe.iterations;
  const long long started = probe.start();
#pragma unroll 1
  for (int i = 0; i < probe.iterations; ++i) {
    const uint4 vector = data[scramble(step, kRuns - 1) * kRunVectors + threadIdx.x];
    step += 1 + (fold(vector) & probe.zero);
    probe.keep(step);
    __syncthreads();
  }
  probe.stop(started);
}

void run_latency() {
  constexpr int kBlocks = 8;
  const Probe probe = make_probe(2048);
  flush_l2();
  load_runs<<<kBlocks, kRunVectors>>>(probe, reinterpret_cast<const uint4*>(arena()));
  record("dram_run_latency", read_cycles(probe, kBlocks), "cycles");
}

void latency() {
  record("dram_latency", cold_latency(true, sm_count(), 1), "cycles");
  record("dram_warp_latency", cold_latency(true, 8, kWarp), "cycles");
  const double stream = cold_latency(false, sm_count(), 1);
  record("dram_stream_latency", stream, "cycles");
  const double bytes_per_cycle = sizeof(uint4) * sm_per_cycle<Read<uint4>>(kStream, kVectors / 4);
  record("sm_bytes_in_flight", bytes_per_cycle * stream, "bytes");
}

__global__ void copy_vectors(const uint4* from, uint4* to) { to[thread_id()] = from[thread_id()]; }

double read_gbs() { return sizeof(uint4) * gpu_per_ns<Read<uint4>>(kStream, kVectors); }

void streams() {
  record("dram_read_gbs", read_gbs(), "GB/s");
  record("dram_write_gbs", sizeof(uint4) * gpu_per_ns<Write<uint4>>(kStream, kVectors), "GB/s");
  uint4* data = reinterpret_cast<uint4*>(arena());
  const double ns =
      median_ns([&] { copy_vectors<<<kVectors / 2 / 256, 256>>>(data, data + kVectors / 2); });
  record("dram_copy_gbs", kGB / ns, "GB/s");
}

void scattered() {
  constexpr unsigned kAccesses = 1 << 25;
  const AtRandom<1, 4> words{kGB};
  const AtRandom<2, 16> sectors{kGB};
  const AtRandom<8, 16> lines{kGB};
  record("dram_random_reads_per_ns", gpu_per_ns<Read<unsigned>>(words, kAccesses), "1/ns");
  record("dram_random_line_reads_per_ns", gpu_per_ns<Read<uint4>>(lines, 2 * kAccesses) / 8,
         "1/ns");
  record("dram_strided_reads_per_ns", gpu_per_ns<Read<unsigned>>(InOrder{kGB, kLine}, kGB / kLine),
         "1/ns");
  record("dram_random_partial_writes_per_ns", gpu_per_ns<Write<unsigned>>(words, kAccesses),
         "1/ns");
  record("dram_random_sector_writes_per_ns", gpu_per_ns<Write<uint4>>(sectors, 2 * kAccesses) / 2,
         "1/ns");
}

// A load's address depends on the load before, so each warp has one request in flight.
template <typename T>
__global__ void one_in_flight(Probe probe, const T* data) {
  unsigned index = thread_id();
#pragma unroll 4
  for (int i = 0; i < probe.iterations; ++i)
    index += thread_count() + (fold(data[index]) & probe.zero);
  probe.keep(index);
}

struct Load {
  double gbs, latency;
};

// Adds points with more bytes in flight than `after` for each SM, up to a full SM of requests of T.
// By Little's law, a request's latency is the time of one iteration.
template <typename T>
void add_loads(std::vector<Load>& curve, unsigned after) {
  constexpr int kThreads = 128;
  const int most = attribute(cudaDevAttrMaxThreadsPerMultiProcessor) / kThreads;
  for (int resident = after / (kThreads * sizeof(T)) + 1; resident <= most; ++resident) {
    const int blocks = resident * sm_count();
    const double in_flight = double{sizeof(T)} * blocks * kThreads;
    const Probe probe = make_probe(kGB / in_flight);
    const T* data = reinterpret_cast<const T*>(arena());
    const double ns =
        median_ns([&] { one_in_flight<<<blocks, kThreads>>>(probe, data); }) / probe.iterations;
    curve.push_back({in_flight / ns, ns * clock_ghz()});
  }
}

double latency_at(const std::vector<Load>& curve, double gbs) {
  if (curve.front().gbs >= gbs) return curve.front().latency;
  for (size_t i = 1; i < curve.size(); ++i) {
    const Load &low = curve[i - 1], &high = curve[i];
    if (high.gbs < gbs) continue;
    return low.latency + (high.latency - low.latency) * (gbs - low.gbs) / (high.gbs - low.gbs);
  }
  throw std::runtime_error("one request for each warp does not load the memory enough");
}

// The load rises with more warps, then with wider requests.
void latency_under_load() {
  const unsigned threads = attribute(cudaDevAttrMaxThreadsPerMultiProcessor);
  std::vector<Load> curve;
  add_loads<unsigned>(curve, 0);
  add_loads<uint2>(curve, threads * sizeof(unsigned));
  add_loads<uint4>(curve, threads * sizeof(uint2));
  const double peak = read_gbs();
  record("dram_latency_at_25", latency_at(curve, 0.25 * peak), "cycles");
  record("dram_latency_at_50", latency_at(curve, 0.50 * peak), "cycles");
  record("dram_latency_at_75", latency_at(curve, 0.75 * peak), "cycles");
  record("dram_latency_at_90", latency_at(curve, 0.90 * peak), "cycles");
}

const Family family("dram", {streams, scattered, latency_under_load, run_latency, latency});

}  // namespace
