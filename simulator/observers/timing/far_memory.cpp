#include "observers/timing/far_memory.h"

#include <cmath>

namespace warpsim::timing {
namespace {

// How busy DRAM is, is averaged over this many of its latencies.
constexpr double kLatenciesAveraged = 4;

// Evenly between 0 and 1, and the same in every run.
double draw(std::uint64_t key) {
  key = (key ^ key >> 29) * 0xD6E8FEB86659FD93;
  key = (key ^ key >> 32) * 0x9E3779B97F4A7C15;
  return (static_cast<double>(key >> 40) + 0.5) / (1 << 24);
}

// Latencies differ from line to line, and a warp waits for the slowest. The L2's are taken to be
// spread evenly, as distances are, and DRAM's to have an exponential tail, as waits have. The
// widths follow from the mean and from the slowest of 32.
double l2_spread(const Constants& constants) {
  const double serial = (kWarpSize - 1) / constants["sm_load_requests_per_cycle"] / 2;
  return std::max(constants["l2_warp_latency"] - serial - constants["l2_latency"], 0.0) /
         (32.0 / 33 - 0.5);
}

double dram_spread(const Constants& constants) {
  constexpr double kHarmonic32 = 4.0585;
  return (constants["dram_warp_latency"] / constants["dram_latency"] - 1) / (kHarmonic32 - 1);
}

// Neighbouring lines lie in one page of DRAM, and arrive together. The wait for 4 KB in a row is
// that for the slowest of its pages.
std::uint64_t lines_together(const Constants& constants) {
  constexpr double kEuler = 0.5772, kLines = 4096.0 / kLineBytes;
  const double harmonic =
      1 + (constants["dram_run_latency"] / constants["dram_latency"] - 1) / dram_spread(constants);
  const double pages = std::clamp(std::exp(harmonic - kEuler) - 0.5, 1.0, kLines);
  return std::uint64_t{1} << std::lround(std::log2(kLines / pages));
}

}  // namespace

FarMemory::FarMemory(const Constants& constants, double share,
                     const std::vector<SectorCost>& buffers)
    : buffers_(buffers),
      share_(share),
      l2_atomic_(1 / constants["atomic_requests_per_cycle"] / share),
      l2_latency_(constants["l2_latency"]),
      l2_spread_(l2_spread(constants)),
      dram_spread_(dram_spread(constants)),
      atomic_latency_(constants["atomic_latency"]),
      dram_latencies_{{0, constants["dram_latency"]},
                      {0.25, constants["dram_latency_at_25"]},
                      {0.5, constants["dram_latency_at_50"]},
                      {0.75, constants["dram_latency_at_75"]},
                      {0.9, constants["dram_latency_at_90"]}},
      lines_together_(lines_together(constants)),
      most_in_flight_(constants["sm_bytes_in_flight"]),
      own_lines_(constants["l2_bytes"] * share) {
  const auto rate = [&](const std::string& name, double part) {
    return Rate{kSectorBytes / constants[name + "_bytes_per_cycle"] / part,
                1 / constants[name + "_requests_per_cycle"] / part};
  };
  port_load_ = rate("sm_load", 1);
  port_store_ = rate("sm_store", 1);
  l2_load_ = rate("l2_load", share);
  l2_store_ = rate("l2_store", share);
  l2_partial_store_ = {1 / constants["l2_partial_store_sectors_per_cycle"] / share,
                       1 / constants["l2_partial_store_requests_per_cycle"] / share};
}

double FarMemory::make_room(double now) {
  while (!in_flight_.empty() &&
         (in_flight_.front().first <= now || bytes_in_flight_ >= most_in_flight_)) {
    now = std::max(now, in_flight_.front().first);
    bytes_in_flight_ -= in_flight_.front().second;
    in_flight_.pop_front();
  }
  return now;
}

double FarMemory::hold(Line line, double until) {
  in_flight_.emplace_back(until, lane_count(line.sectors) * kSectorBytes);
  bytes_in_flight_ += in_flight_.back().second;
  return until;
}

double FarMemory::load(Line line, double now) {
  const unsigned sectors = lane_count(line.sectors);
  now = in_.take(now, port_load_.cycles(sectors));
  now = l2_.take(now, l2_load_.cycles(sectors), l2_latency_);
  return hold(
      line, std::max(now + l2_latency_ + l2_spread_ * (draw(line.number) - 0.5), fetch(line, now)));
}

double FarMemory::store(Line line, bool partial, double now) {
  const unsigned sectors = lane_count(line.sectors);
  now = out_.take(now, port_store_.cycles(sectors));
  now = l2_.take(now, (partial ? l2_partial_store_ : l2_store_).cycles(sectors), l2_latency_);
  hold(line, write_back(line, now));
  return now + l2_latency_;
}

// Lanes on one address go one after another.
double FarMemory::update(Line line, unsigned collisions, double now) {
  const unsigned sectors = lane_count(line.sectors) + collisions - 1;
  now = out_.take(now, port_store_.cycles(sectors));
  now = l2_.take(now, l2_atomic_ * sectors, l2_latency_);
  const double done = std::max(now + atomic_latency_, fetch(line, now));
  write_back(line, now);
  return hold(line, done);
}

// Returns when the sectors have come from DRAM.
double FarMemory::fetch(Line line, double now) {
  Cache::Entry& entry = own_lines_[line.number];
  const unsigned missing = lane_count(line.sectors & ~entry.sectors);
  if (missing == 0) return entry.ready;
  const SectorCost& cost = buffers_[line.buffer];
  const double start = use_dram(now, missing * cost.load_cycles);
  dram_bytes_ += missing * cost.load_bytes;
  entry.sectors |= line.sectors;
  const std::uint64_t key = line.number * kLineBytes + line.sectors;
  if (draw(key) > cost.cold) return entry.ready = now;
  // The latencies under load include a wait in the queue.
  const double idle = dram_latencies_[0].second;
  const double latency = std::max(start - now + idle, dram_latency());
  return entry.ready =
             now + latency -
             dram_latency() * dram_spread_ * (1 + std::log(draw(~(line.number / lines_together_))));
}

double FarMemory::write_back(Line line, double now) {
  Cache::Entry& entry = own_lines_[line.number];
  const unsigned dirtied = lane_count(line.sectors & ~entry.dirty);
  entry.sectors |= line.sectors;
  entry.dirty |= line.sectors;
  const SectorCost& cost = buffers_[line.buffer];
  dram_bytes_ += dirtied * cost.store_bytes;
  return dirtied == 0 ? now : use_dram(now, dirtied * cost.store_cycles);
}

double FarMemory::use_dram(double now, double cycles) {
  const double idle_latency = dram_latencies_[0].second;
  const double start = dram_.take(now, cycles / share_, idle_latency);
  const double window = kLatenciesAveraged * idle_latency;
  if (start > dram_load_at_) dram_load_ *= std::exp((dram_load_at_ - start) / window);
  dram_load_at_ = std::max(dram_load_at_, start);
  dram_load_ += cycles / share_ / window;
  return start;
}

double FarMemory::dram_latency() const {
  for (std::size_t i = 1; i < dram_latencies_.size(); ++i) {
    const auto [from, low] = dram_latencies_[i - 1];
    const auto [to, high] = dram_latencies_[i];
    if (dram_load_ < to) return low + (high - low) * (dram_load_ - from) / (to - from);
  }
  return dram_latencies_.back().second;
}

}  // namespace warpsim::timing
