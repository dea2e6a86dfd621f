#include "observers/timing/load_store_unit.h"

#include <array>

namespace warpsim::timing {
namespace {

// Shared memory never takes all of the L1.
constexpr double kLeastL1Bytes = 16 << 10;
constexpr unsigned kWavefrontBytes = 128;

}  // namespace

LoadStoreUnit::LoadStoreUnit(const Constants& constants, double shared_bytes, FarMemory& far)
    : constants_(constants),
      far_(far),
      l1_(std::max(constants["l1_bytes"] - shared_bytes, kLeastL1Bytes)),
      wavefront_(constants["shared_conflict_cycles"]),
      shared_request_(constants["lds32_broadcast_cycles"]),
      global_request_(constants["ldg_broadcast_cycles"]),
      line_(constants["l1_line_cycles"]),
      atomic_request_(constants["shared_atomic_cycles"]),
      collision_(constants["shared_atomic_collision_cycles"]),
      shared_latency_(constants["shared_latency"]),
      atomic_latency_(constants["shared_atomic_latency"]),
      l1_latency_(constants["l1_latency"]) {}

LoadStoreUnit::Times LoadStoreUnit::serve(const Operation& operation, const Event* event,
                                          const Line* lines, std::uint64_t stack, double now) {
  if (operation.action == Action::kExchange) {
    const double start = data_.take(now, operation.interval / kSchedulers);
    return {start, start + operation.latency};
  }
  if (event == nullptr) {
    // One with no lanes still takes its turn.
    return operation.local ? spill(operation, stack, now) : use_shared(operation, Event{}, now);
  }
  if (event->lines == 0) return use_shared(operation, *event, now);
  return use_l1(operation, *event, lines, event->kind == Event::Kind::kLocal ? stack : 0, now);
}

LoadStoreUnit::Times LoadStoreUnit::use_shared(const Operation& operation, const Event& event,
                                               double now) {
  double cycles = std::max(shared_request_, event.wavefronts * wavefront_);
  double latency = shared_latency_;
  if (operation.retries) {
    // One lane of each address succeeds in each round of a load, an addition and a swap.
    cycles = event.collisions * (cycles + event.wavefronts * atomic_request_);
    latency = event.collisions * (shared_latency_ + atomic_latency_) - shared_latency_;
  } else if (operation.action == Action::kAtomic) {
    cycles = std::max(atomic_request_ * event.wavefronts,
                      operation.merges_lanes ? 0 : event.collisions * collision_);
    latency = atomic_latency_;
  }
  if (event.kind == Event::Kind::kRemoteShared) {
    cycles = event.sectors * std::max(constants_["remote_shared_lane_cycles"],
                                      kSectorBytes / constants_["remote_shared_bytes_per_cycle"]);
    latency = constants_["remote_shared_latency"];
  }
  wavefronts_ += std::max<unsigned>(event.wavefronts, 1);
  conflicts_ += event.conflicts;
  const double start = data_.take(now, cycles);
  return {start + cycles, start + std::max(cycles - shared_request_, 0.0) + latency};
}

LoadStoreUnit::Times LoadStoreUnit::use_l1(const Operation& operation, const Event& event,
                                           const Line* lines, std::uint64_t base, double now) {
  const double cycles =
      std::max({global_request_, event.wavefronts * wavefront_, event.lines * line_});
  const double start = data_.take(now, cycles);
  double done = start + cycles - global_request_ + l1_latency_;
  for (const Line* each = lines; each < lines + event.lines; ++each) {
    Line line = *each;
    line.number += base;
    done = std::max(done, move(operation, event, line, start));
  }
  return {start + cycles, done};
}

// The L1 writes through, and keeps what it writes. A request that finds no room behind it stops the
// whole unit.
double LoadStoreUnit::move(const Operation& operation, const Event& event, Line line, double now) {
  const auto sent = [&] {
    const double room = far_.make_room(now);
    data_.free = std::max(data_.free, room);
    return room;
  };
  if (operation.action == Action::kAtomic) return far_.update(line, event.collisions, sent());
  if (operation.action == Action::kStore) {
    if (operation.local) l1_[line.number].sectors |= line.sectors;
    return far_.store(line, event.partial, sent());
  }
  if (operation.skips_l1) return far_.load(line, sent());
  Cache::Entry& entry = l1_[line.number];
  line.sectors &= ~entry.sectors;
  if (line.sectors == 0) return entry.ready;
  entry.sectors |= line.sectors;
  return entry.ready = far_.load(line, sent());
}

// Each word of the stack is a line, with a place for each lane.
LoadStoreUnit::Times LoadStoreUnit::spill(const Operation& operation, std::uint64_t stack,
                                          double now) {
  Event event;
  event.lines = event.wavefronts = operation.bytes / 4;
  std::array<Line, 4> lines{};
  for (unsigned word = 0; word < event.lines; ++word) {
    lines[word].number = static_cast<std::uint32_t>(std::max(operation.argument, 0)) / 4 + word;
    lines[word].sectors = 0xF;
  }
  return use_l1(operation, event, lines.data(), stack, now);
}

double LoadStoreUnit::copy_in_bulk(const Event& event, const Line* lines, double now) {
  const double sector_cycles = kSectorBytes / constants_["bulk_bytes_per_cycle"];
  const double overhead = constants_["bulk_copy_latency"] - constants_["l2_latency"];
  double done = now;
  for (const Line* line = lines; line < lines + event.lines; ++line) {
    const double start = copy_engine_.take(now, lane_count(line->sectors) * sector_cycles);
    done = std::max(done, event.stores ? far_.store(*line, false, start) : far_.load(*line, start));
  }
  return done + overhead;
}

double LoadStoreUnit::read_operands(double bytes, double now) {
  data_.take(now, bytes / kWavefrontBytes * wavefront_);
  return data_.free;
}

}  // namespace warpsim::timing
