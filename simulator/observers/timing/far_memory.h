// One multiprocessor's way to the L2 and to DRAM, and its share of both.
#pragma once

#include <deque>
#include <utility>
#include <vector>

#include "observers/timing/cache.h"
#include "observers/timing/trace.h"

namespace warpsim::timing {

// What a sector of one buffer costs, on average, when a block is first to touch it on its
// multiprocessor. Other multiprocessors may have brought it into the L2 already.
struct SectorCost {
  double cold = 0;                         // the chance that a load waits for DRAM
  double load_cycles = 0, load_bytes = 0;  // of the whole GPU's DRAM
  double store_cycles = 0, store_bytes = 0;
};

// Serves one request at a time, in order.
struct Server {
  // Returns when the request starts. Up to `credit` idle cycles can be made up for: a share of a
  // larger unit is a limit on the average, not on each burst.
  double take(double now, double cycles, double credit = 0) {
    const double start = std::max(free, now - credit);
    free = start + cycles;
    busy += cycles;
    return std::max(start, now);
  }

  double free = 0, busy = 0;
};

class FarMemory {
 public:
  // `share` is the part of the launch's work that this multiprocessor does.
  FarMemory(const Constants& constants, double share, const std::vector<SectorCost>& buffers);

  // When another request can be sent.
  double make_room(double now);
  // Each returns when the answer arrives.
  double load(Line line, double now);
  double store(Line line, bool partial, double now);
  double update(Line line, unsigned collisions, double now);

  [[nodiscard]] double drained() const {
    return std::max({in_.free, out_.free, l2_.free, dram_.free});
  }
  [[nodiscard]] double port_cycles() const { return std::max(in_.busy, out_.busy); }
  [[nodiscard]] double l2_cycles() const { return l2_.busy; }
  [[nodiscard]] double dram_cycles() const { return dram_.busy; }
  [[nodiscard]] double dram_bytes() const { return dram_bytes_; }

 private:
  // Cycles for a request: the longer of its bytes' and its own.
  struct Rate {
    [[nodiscard]] double cycles(unsigned sectors) const {
      return std::max(sectors * sector, request);
    }

    double sector, request;
  };

  double fetch(Line line, double now);
  double write_back(Line line, double now);
  double use_dram(double now, double cycles);
  [[nodiscard]] double dram_latency() const;
  double hold(Line line, double until);

  const std::vector<SectorCost>& buffers_;
  double share_;
  Rate port_load_, port_store_, l2_load_, l2_store_, l2_partial_store_;
  double l2_atomic_, l2_latency_, l2_spread_, dram_spread_, atomic_latency_;
  std::vector<std::pair<double, double>> dram_latencies_;  // by load, from 0 to 1
  std::uint64_t lines_together_;
  double most_in_flight_;

  Server in_, out_, l2_, dram_;
  Cache own_lines_;  // what this multiprocessor has in the L2
  std::deque<std::pair<double, unsigned>> in_flight_;
  double bytes_in_flight_ = 0;
  double dram_load_ = 0, dram_load_at_ = 0;
  double dram_bytes_ = 0;
};

}  // namespace warpsim::timing
