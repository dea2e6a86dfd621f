// For a race that a flag was meant to prevent: which half of the order is missing, and where.
#pragma once

#include <string>

#include "observers/checks/race/history.h"
#include "observers/checks/race/ordering.h"

namespace warpsim {

// What a thread does now, and an earlier access that does not come before it.
struct UnorderedPair {
  const Warp& warp;
  const Stamp& now;
  unsigned lane;
  const History& history;
  Mark earlier;
};

struct FlagAdvice {
  std::string text;         // empty if the thread's block has read no flag
  bool is_certain = false;  // that the flag was meant for this
};

FlagAdvice advise_on_flag(Watch& watch, const HappensBefore& order, const UnorderedPair& pair);

}  // namespace warpsim
