// The observer that finds how much of what blocks ask of the L2 goes on to DRAM.
//
// The replay sees one multiprocessor, and so cannot tell what the others have brought into the L2.
// This watches the first waves of the launch pass through a cache of the L2's size.
#pragma once

#include <unordered_map>
#include <vector>

#include "machine/observer.h"
#include "observers/beside.h"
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

  void on_block_start(const Block& block) override;
  void on_request(const Request& request) override;

  // By buffer, for all that have a number by now.
  std::vector<SectorCost> costs();

 private:
  static constexpr std::size_t kPageLines = 8;

  // The sectors of a line that a block loads, or stores, for the first time.
  struct Touch {
    Line line;
    std::uint32_t time;   // how many requests its warp had made
    std::uint16_t place;  // of its block in the wave
    bool stores;
    bool late;  // in the second half of the blocks
  };

  struct Held {
    std::uint32_t block = 0;              // that touched it last, as counted by started_
    std::uint8_t loaded = 0, stored = 0;  // by that block
    std::uint8_t present = 0, dirty = 0;
    std::uint32_t wave = 0, used = 0;  // its last use, and the count of fills then
    std::uint32_t asked = 0;           // the time of the last fetch, if in that wave
    std::uint8_t awaited = 0;          // the sectors that it was for
    bool lone = false;                 // neither of its neighbours was in the cache
  };

  // In sectors. A touch is a block's first of that sector.
  struct Counts {
    double loads = 0, cold = 0, fetched = 0, lone_fetches = 0;
    double stores = 0, dirtied = 0, lone_dirtied = 0, unfetched = 0, stored_bytes = 0;
  };

  // Blocks run here one after another, but a wave's run together on a GPU. So its touches are kept,
  // and then played in the order of their times.
  void play_wave();
  Held& find(std::uint64_t line);
  static void load(Held& held, const Touch& touch, Counts& counts);
  static void store(Held& held, const Touch& touch, Counts& counts);
  [[nodiscard]] Counts whole_launch(unsigned buffer) const;

  const Constants& constants_;
  BufferNumbers& buffers_;
  Plan plan_;
  double capacity_;  // lines
  using Page = std::array<Held, kPageLines>;
  std::unordered_map<std::uint64_t, Page> pages_;
  std::uint32_t started_ = 0, waves_ = 0, fills_ = 0;
  Beside<std::uint32_t> requests_;  // by warp
  std::vector<Touch> touches_;
  std::vector<std::array<Counts, 2>> counts_;  // by buffer, for each half of the blocks
  std::vector<Line> lines_;
};

}  // namespace warpsim::timing
