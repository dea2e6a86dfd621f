// Stops a loop that never repeats itself, but cannot end or would take too long.
#pragma once

#include "machine/grid.h"

namespace warpsim {

// In instructions of the warp: a few milliseconds.
constexpr std::uint64_t kForecastInterval = std::uint64_t{1} << 18;

// It needs two trips in a row, to see how far each counter moves.
void forecast_trips(const Warp& warp, const Path& path, const Loop& loop, LoopWatch& watch);

// For a path at a loop's latch, once LoopWatch::trips counts this trip.
inline void check_trips(const Warp& warp, const Path& path, const Loop& loop, LoopWatch& watch) {
  const std::uint64_t now = instructions_of(warp);
  if (watch.trips == 1) {
    watch.pace = {now, 1, now, now, warp.grid->memory_version, 0};
  } else if (now - watch.pace.at >= kForecastInterval) {
    forecast_trips(warp, path, loop, watch);
  }
}

}  // namespace warpsim
