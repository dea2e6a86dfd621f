// The basic blocks of a kernel's machine code, and what ties them to the PTX that the machine runs.
//
// The assembler unrolls loops, turns branches into predicates, and expands and moves instructions,
// so the two programs do not have the same blocks. For each block of PTX, one instruction is chosen
// as its landmark: one that has a single copy in the machine code for each copy of the block. A
// warp's path through the machine code is then the one that passes the landmarks in the same order.
#pragma once

#include <cstdint>
#include <map>
#include <unordered_map>
#include <vector>

#include "observers/timing/sass.h"

namespace warpsim::timing {

class Flow {
 public:
  using Index = std::uint32_t;
  static constexpr Index kNone = ~Index{0};

  struct Landmark {
    std::uint32_t ptx_line;
    // Integer arithmetic or a branch, which an unrolled loop need not have for every iteration.
    bool weak;
  };

  struct Copies {
    Index landmark;
    unsigned count = 0, unguarded = 0;
  };

  struct Block {
    Index first = 0, end = 0;  // its instructions
    std::vector<Index> next;
    bool exits = false;
    std::vector<Copies> landmarks;
    std::vector<Index> helper;  // the shortest way through the helper that it ends by calling
  };

  struct Route {
    Index to = kNone;
    // The blocks on the way that a warp cannot run without passing a landmark; kNone with no way.
    unsigned contradictions = 0;
    std::vector<Index> via;
  };

  // `ptx_blocks` has the first line of each basic block of the PTX, in ascending order.
  Flow(const Sass& code, const std::vector<std::uint32_t>& ptx_blocks);

  [[nodiscard]] const std::vector<Block>& blocks() const { return blocks_; }
  [[nodiscard]] const std::vector<Landmark>& landmarks() const { return landmarks_; }
  // An empty block that leads to the kernel's first.
  [[nodiscard]] Index start() const { return blocks_.size() - 1; }

  // The shortest way to each block that has the landmark, in the order of the code.
  const std::vector<Route>& routes(Index from, Index landmark);
  // To the nearest block that ends the thread; `to` is kNone if `from` may do that itself.
  const Route& way_out(Index from);

 private:
  struct Paths {
    std::vector<std::uint64_t> cost;  // of the blocks strictly between
    std::vector<Index> previous;
  };

  void split(const Sass& code);
  void connect(const Sass& code);
  void choose_landmarks(const Sass& code, const std::vector<std::uint32_t>& ptx_blocks);
  [[nodiscard]] std::uint64_t cost_of_passing(const Block& block) const;
  [[nodiscard]] Paths paths_from(Index from) const;
  [[nodiscard]] static Route route(const Paths& paths, Index from, Index to);
  [[nodiscard]] Route nearest_exit(Index from) const;

  std::vector<Block> blocks_;
  std::vector<Index> block_at_;  // by instruction
  std::vector<Landmark> landmarks_;
  std::vector<std::vector<Index>> holders_;  // by landmark
  std::unordered_map<std::uint64_t, std::vector<Route>> routes_;
  std::map<Index, Route> ways_out_;
};

}  // namespace warpsim::timing
