// Loads and stores that hit the L2 cache. A request is for up to four sectors of one line.
#include "chase.cuh"
#include "traffic.cuh"

namespace {

// A power of two that the cache holds with room to spare, up to 8 MB.
unsigned set_bytes() {
  unsigned bytes = 8 * kMB;
  while (bytes > attribute(cudaDevAttrL2CacheSize) / 2u) bytes /= 2;
  return bytes;
}

// Every SM walks the whole trail first: where the cache has two halves, each then holds a copy.
void latency() {
  const Trail trail = lay_trail(set_bytes() / 2, true);
  record("l2_latency", chase_cycles(trail, sm_count(), 1, trail.lines, 4096), "cycles");
  record("l2_warp_latency", chase_cycles(trail, 1, kWarp, trail.lines, 4096), "cycles");
}

void one_sm() {
  constexpr unsigned kAccesses = 1 << 22;
  const InOrder coalesced{set_bytes(), sizeof(uint4)}, lines{set_bytes(), kLine};
  record("sm_load_bytes_per_cycle", sizeof(uint4) * sm_per_cycle<Read<uint4>>(coalesced, kAccesses),
         "bytes/cycle");
  record("sm_load_requests_per_cycle", sm_per_cycle<Read<unsigned>>(lines, kAccesses),
         "requests/cycle");
  record("sm_store_bytes_per_cycle",
         sizeof(uint4) * sm_per_cycle<Write<uint4>>(coalesced, kAccesses), "bytes/cycle");
  record("sm_store_requests_per_cycle", sm_per_cycle<Write<unsigned>>(lines, kAccesses),
         "requests/cycle");
}

template <typename Access, typename Pattern>
double per_cycle(Pattern pattern) {
  return gpu_per_ns<Access>(pattern, 1 << 28) / clock_ghz();
}

void all_sms() {
  const InOrder coalesced{set_bytes(), sizeof(uint4)};
  const AtRandom<1, 4> words{set_bytes()};
  const AtRandom<2, 16> sectors{set_bytes()};
  record("l2_load_bytes_per_cycle", sizeof(uint4) * per_cycle<Read<uint4>>(coalesced),
         "bytes/cycle");
  record("l2_load_lines_per_cycle", per_cycle<Read<uint4>>(AtRandom<8, 16>{set_bytes()}) / 8,
         "lines/cycle");
  record("l2_load_requests_per_cycle", per_cycle<Read<unsigned>>(words), "requests/cycle");
  record("l2_store_bytes_per_cycle", sizeof(uint4) * per_cycle<Write<uint4>>(coalesced),
         "bytes/cycle");
  record("l2_store_requests_per_cycle", per_cycle<Write<uint4>>(sectors) / 2, "requests/cycle");
  record("l2_partial_store_sectors_per_cycle", per_cycle<Write<unsigned>>(InOrder{set_bytes(), 32}),
         "sectors/cycle");
  record("l2_partial_store_requests_per_cycle", per_cycle<Write<unsigned>>(words),
         "requests/cycle");
}

// Each warp loads whole lines at random, and each load waits for the one before.
__global__ void load_any_lines(Probe probe, const unsigned* data, unsigned lines, unsigned seed) {
  unsigned index = seed + thread_id() / kWarp * probe.iterations;
  const long long started = probe.start();
#pragma unroll 4
  for (int i = 0; i < probe.iterations; ++i) {
    const unsigned line = __umulhi(scramble(index), lines);
    index += 1 + (data[line * kWarp + threadIdx.x % kWarp] & probe.zero);
  }
  probe.keep(index);
  probe.stop(started);
}

// Full blocks first bring the set into the cache. Then one warp on each SM is timed.
double reread_latency(unsigned bytes) {
  const Probe probe = make_probe(2048);
  const unsigned* data = reinterpret_cast<const unsigned*>(arena());
  load_any_lines<<<sm_count(), kFullBlock>>>(probe, data, bytes / kLine, 0);
  load_any_lines<<<sm_count(), kWarp>>>(probe, data, bytes / kLine, 1u << 31);
  return read_cycles(probe, sm_count());
}

// The largest set in which a load by any SM still takes about as long as a hit.
void capacity() {
  const unsigned nominal = attribute(cudaDevAttrL2CacheSize), step = nominal / 64;
  unsigned bytes = nominal / 4;
  flush_l2();
  const double hit = reread_latency(bytes);
  while (bytes < nominal && reread_latency(bytes + step) < 1.05 * hit) bytes += step;
  record("l2_bytes", bytes, "bytes");
}

const Family family("l2", {latency, one_sm, all_sms, capacity});

}  // namespace
