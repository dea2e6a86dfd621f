#include "observers/counters/traffic.h"

#include <algorithm>

#include "machine/warp.h"

namespace warpsim {
namespace {

using ptx::Space;

constexpr unsigned kSectorBytes = 32;
constexpr unsigned kBanks = 32;
constexpr unsigned kBankBytes = 4;

// The distinct values of (start + offset) / unit among `lanes`, in ascending order.
unsigned distinct_units(const AccessShape& shape, LaneMask lanes, unsigned start, unsigned unit,
                        Lanes<std::uint32_t>& units) {
  unsigned count = 0;
  for (const unsigned lane : EachLane(lanes)) units[count++] = (start + shape.offsets[lane]) / unit;
  if (!shape.ascending) std::sort(units.begin(), units.begin() + count);
  return std::unique(units.begin(), units.begin() + count) - units.begin();
}

// Whether every lane reads what lane ^ `distance` does.
bool reads_in_pairs(const AccessShape& shape, unsigned distance) {
  for (const unsigned lane : EachLane(shape.lanes)) {
    const unsigned partner = lane ^ distance;
    if (has_lane(shape.lanes, partner) && shape.offsets[partner] != shape.offsets[lane])
      return false;
  }
  return true;
}

// Shared memory serves 128 bytes at a time, so it takes 8-byte accesses by half warps and 16-byte
// ones by quarters. A load whose neighbouring lanes pair up is served twice as many lanes at once.
unsigned lanes_per_phase(const Request& request) {
  const AccessShape& shape = *request.shape;
  if (shape.bytes <= kBankBytes) return kWarpSize;
  const bool paired = request.instruction.role == Role::kLoad &&
                      (reads_in_pairs(shape, 1) || reads_in_pairs(shape, 2));
  return kBanks * kBankBytes / shape.bytes * (paired ? 2 : 1);
}

// A phase takes as many wavefronts as its busiest bank has different words.
unsigned count_wavefronts(const Request& request, unsigned start, unsigned& phases) {
  const AccessShape& shape = *request.shape;
  const unsigned width = lanes_per_phase(request);
  const unsigned unit = std::max(shape.bytes, kBankBytes);
  const unsigned groups_of_banks = kBanks * kBankBytes / unit;
  unsigned wavefronts = 0;
  phases = 0;
  for (unsigned first = 0; first < kWarpSize; first += width) {
    const LaneMask lanes = shape.lanes & (kAllLanes >> (kWarpSize - width) << first);
    if (lanes == 0) continue;
    Lanes<std::uint32_t> words;
    std::array<std::uint8_t, kBanks> depths{};
    const unsigned count = distinct_units(shape, lanes, start, unit, words);
    for (unsigned i = 0; i < count; ++i) ++depths[words[i] % groups_of_banks];
    wavefronts += *std::max_element(depths.begin(), depths.end());
    ++phases;
  }
  return wavefronts;
}

void keep_sample(Traffic& traffic, const Request& request, unsigned cost) {
  traffic.worst_cost = cost;
  traffic.kind = request.kind;
  traffic.allocation = request.target.allocation;
  traffic.variable = request.target.shared != nullptr ? request.target.shared->variable : nullptr;
  traffic.sample.bytes_per_lane = request.shape->bytes;
  traffic.sample.lanes = request.shape->lanes;
  traffic.sample.offsets = {};
  for (const unsigned lane : EachLane(request.shape->lanes)) {
    traffic.sample.offsets[lane] = static_cast<std::int64_t>(request.offset_of(lane));
  }
}

[[gnu::noinline]] void work_out_cost(Traffic& traffic, const Request& request, unsigned start) {
  const AccessShape& shape = *request.shape;
  if (traffic.shape_serial != shape.serial) traffic.known_costs = {};
  traffic.shape_serial = shape.serial;
  Lanes<std::uint32_t> sectors;
  const unsigned cost = request.target.shared != nullptr
                            ? count_wavefronts(request, start, traffic.known_least_cost)
                            : distinct_units(shape, shape.leaders, start, kSectorBytes, sectors);
  traffic.known_costs[start] = cost;
  if (cost > traffic.worst_cost) keep_sample(traffic, request, cost);
}

}  // namespace

void count_request(MemoryTally& tally, const Request& request) {
  const AccessShape& shape = *request.shape;
  const Space space = request.target.space;
  const unsigned requests = request.continues ? 0 : 1;
  if (request.instruction.memory.async_proxy) {
    if (space == Space::kShared) return;
    (request.kind == AccessKind::kLoad ? tally.bulk_load_bytes : tally.bulk_store_bytes) +=
        shape.bytes;
  } else if (space == Space::kLocal) {
    tally.local_requests += requests;
  } else if (space == Space::kConst || space == Space::kParam) {
    tally.constant_requests += requests;
    tally.constant_addresses += lane_count(shape.leaders);
  } else {
    Traffic& traffic = space == Space::kShared ? tally.shared : tally.global;
    // Moving a request by whole words only turns the banks round.
    const unsigned start = (request.target.address + request.offset) %
                           (space == Space::kShared ? kBankBytes : kSectorBytes);
    if (traffic.shape_serial != shape.serial || traffic.known_costs[start] == 0) {
      work_out_cost(traffic, request, start);
    }
    traffic.requests += requests;
    traffic.lanes += lane_count(shape.lanes);
    traffic.bytes += std::uint64_t{lane_count(shape.lanes)} * shape.bytes;
    traffic.addresses += lane_count(shape.leaders);
    traffic.cost += traffic.known_costs[start];
    traffic.least_cost += traffic.known_least_cost;
    if (is_remote(request.warp, request.target)) {
      tally.remote_bytes += std::uint64_t{lane_count(shape.lanes)} * shape.bytes;
    }
  }
}

}  // namespace warpsim
