// How long blocks of unequal length take, when each goes to the first multiprocessor with room.
#pragma once

#include <cstdint>
#include <functional>

namespace warpsim::timing {

// Cycles for a unit of one block's work.
struct Pace {
  double alone;   // on a multiprocessor of its own
  double shared;  // the multiprocessor's, when it is full: each block takes `resident` times that
  unsigned resident;
};

double makespan(std::uint64_t blocks, const std::function<double(std::uint64_t)>& work_of,
                unsigned multiprocessors, const Pace& pace);

}  // namespace warpsim::timing
