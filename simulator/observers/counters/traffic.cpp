#include "observers/counters/traffic.h"

#include <algorithm>

#include "machine/warp.h"
#include "observers/banks.h"

namespace warpsim {
namespace {

using ptx::Space;

constexpr unsigned kSectorBytes = 32;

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
  unsigned cost = 0;
  if (request.target.shared != nullptr) {
    const Wavefronts wavefronts = wavefronts_of(request, start, shape.bytes);
    cost = wavefronts.count;
    traffic.known_least_cost = wavefronts.least;
  } else {
    Lanes<std::uint32_t> sectors;
    cost = distinct_units(shape, shape.leaders, start, kSectorBytes, sectors);
  }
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
