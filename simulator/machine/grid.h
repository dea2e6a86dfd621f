// A launch in progress, as one host thread runs it.
#pragma once

#include <cstdint>
#include <deque>
#include <map>
#include <vector>

#include "machine/launch_context.h"
#include "machine/observer.h"

namespace warpsim {

class Dispatcher;

struct Grid : LaunchContext {
  Grid(const LaunchContext& context, Dispatcher& source, const std::vector<Observer*>& watchers)
      : LaunchContext(context), dispatcher(source), observers(watchers) {}

  template <class Event>
  void announce(const Event& event) const {
    for (Observer* observer : observers) observer->on_event(event);
  }

  // A sample has no use for a tensor core's result, unless that decides where it goes.
  [[nodiscard]] bool needs_product(const Instruction& instruction) const {
    return request.sample.is_whole() || instruction.uses.branch || instruction.uses.address;
  }

  Dispatcher& dispatcher;
  const std::vector<Observer*> observers;
  Allocation* workspace = nullptr;  // of a cooperative launch, for its grid barrier

  std::map<const Function*, Activity> activities;
  std::deque<Frame> frames;
  std::uint32_t sites = 0, shared_arrays = 0;  // how many have been numbered

  std::uint64_t turn = 0;            // of the cluster that it started last
  std::uint64_t memory_version = 0;  // counts the changes that a waiting thread could see
  std::uint64_t instructions = 0;
  std::uint64_t clock_skew = 0;                    // %clock less `instructions`
  std::uint64_t last_review = 0, next_review = 0;  // values of `instructions`; see machine/stops.h
};

// How many the running warp has run.
inline std::uint64_t instructions_of(const Warp& warp) {
  return warp.instructions + (warp.grid->instructions - warp.turn_start);
}

}  // namespace warpsim
