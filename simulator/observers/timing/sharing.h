// The observer that finds how much of what blocks ask of the L2 goes on to DRAM.
//
// The replay sees one multiprocessor, and so cannot tell what the others have brought into the L2.
// This watches the first waves of the launch pass through a cache of the L2's size.
#pragma once

#include <unordered_map>
#include <vector>

#include "machine/observer.h"
#include "observers/timing/far_memory.h"
#include "observers/timing/lines.h"

namespace warpsim::timing {

class Sharing final : public Observer {
 public:
  struct Plan {
    std::uint64_t blocks;  // that will be watched
    std::uint64_t wave;    // that are on the GPU at once
    double of_each;        // the part of a block that will be run
    double of_launch;      // `blocks`, as a part of all
  };

  Sharing(const Constants& constants, BufferNumbers& buffers, const Plan& plan);

  void on_block_start(const Block& /*block*/) override { ++started_; }
  void on_request(const Request& request) override;

  // By buffer, for all that have a number by now.
  [[nodiscard]] std::vector<SectorCost> costs() const;

 private:
  struct Held {
    std::uint32_t used = 0;       // the count of fills then
    std::uint32_t block = 0;      // that touched it last, as counted by started_; 0 for none
    std::uint32_t filled_by = 0;  // likewise
    std::uint8_t present = 0, dirty = 0;
    std::uint8_t loaded = 0, stored = 0;  // by `block`
    std::uint8_t awaited = 0;             // those whose first touch went to DRAM
    bool lone = false;                    // neither of its neighbours was in the cache
  };

  // In sectors. A touch is a block's first of that sector.
  struct Counts {
    double loads = 0, cold = 0, fetched = 0, lone_fetches = 0;
    double stores = 0, dirtied = 0, lone_dirtied = 0, unfetched = 0, stored_bytes = 0;
  };

  Held& find(std::uint64_t line);
  void load(Held& held, Line line, Counts& counts) const;
  static void store(Held& held, Line line, Counts& counts);
  [[nodiscard]] Counts whole_launch(unsigned buffer) const;

  const Constants& constants_;
  BufferNumbers& buffers_;
  Plan plan_;
  double capacity_;  // lines
  using Page = std::array<Held, 32>;
  std::unordered_map<std::uint64_t, Page> pages_;
  std::uint32_t started_ = 0, fills_ = 0;
  std::vector<std::array<Counts, 2>> counts_;  // by buffer, for each half of the blocks
  std::vector<Line> lines_;
};

}  // namespace warpsim::timing
