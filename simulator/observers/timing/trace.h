// What the warps of a sampled block did, as far as their time depends on it.
#pragma once

#include <cstdint>
#include <vector>

#include "decode/lanes.h"

namespace warpsim::timing {

// Some lanes passed a landmark. See flow.h.
struct Sighting {
  std::uint32_t landmark;
  LaneMask lanes;
};

// The sectors that a request touches in one 128-byte line.
struct Line {
  std::uint64_t number : 47;  // the address over 128
  std::uint64_t sectors : 4;  // a bit for each
  std::uint64_t buffer : 13;  // see lines.h
};

// One run of an instruction whose cost or effect depends on its operands.
struct Event {
  enum class Kind : std::uint8_t {
    kGlobal,
    kLocal,  // its lines count from the start of the warp's stack
    kShared,
    kRemoteShared,
    kConstant,
    kBarrier,
    kArrival,  // at an mbarrier
    kWait,     // for one
  };
  static constexpr std::uint32_t kNoPhase = ~std::uint32_t{0};

  Kind kind = Kind::kShared;
  std::uint8_t wavefronts = 0;   // of shared memory or the L1; a constant's distinct addresses
  std::uint8_t conflicts = 0;    // those that bank conflicts added
  std::uint8_t collisions = 1;   // the most lanes of an atomic on one address
  std::uint8_t sectors = 0;      // of another block's shared memory
  std::uint8_t barrier = 0;      // its number
  std::uint8_t warps = 0;        // that the barrier expects; 0 for all of the block
  bool partial = false;          // it leaves out some bytes of its sectors
  bool stores = false;           // the direction of a bulk copy
  std::uint32_t site = 0;        // its line of PTX; see Code::site_at
  std::uint32_t sightings = 0;   // how many came before it
  std::uint32_t first_line = 0;  // in WarpTrace::lines
  std::uint32_t lines = 0;
  std::uint32_t phase = kNoPhase;  // the phases of a block's mbarriers count up together
};

struct WarpTrace {
  std::vector<Sighting> sightings;
  std::vector<Event> events;
  std::vector<Line> lines;
  bool whole = true;  // false if it was cut short

  // Its way through the machine code, which alignment.h finds.
  std::vector<std::uint32_t> path;     // basic blocks
  std::vector<const Event*> operands;  // for each traced instruction on it; null if it had no lanes
};

struct BlockTrace {
  std::vector<WarpTrace> warps;
  std::uint32_t phases = 0;
  double work = 0, whole_work = 0;  // they differ if it was cut short; see meter.h
};

}  // namespace warpsim::timing
