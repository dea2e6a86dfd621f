// When each piece of work starts and ends, which is what events tell. With a profile that has
// measurements, times are estimates for that GPU. With any other they are nominal: events are in
// order and the same in every run, and no more.
#pragma once

#include <array>
#include <cstdint>
#include <map>

#include "observers/timing/constants.h"
#include "runtime/base/context.h"
#include "runtime/work/work.h"

namespace warpsim {

// A unit that work shares. What was placed first keeps its part, and later work gets the rest.
class Engine {
 public:
  // Returns when work ends that would take `duration` with `load` of the engine to itself.
  double place(double start, double duration, double load);
  void forget_before(double time);

 private:
  std::map<double, double> loads_ = {{0, 0}};  // from each time on
};

class Schedule {
 public:
  explicit Schedule(Context& context) : context_(context), constants_(context.settings.gpu) {}

  // Nothing starts before the host has issued it.
  void issued(Work& work);
  // A kernel's duration is known now, and all that it comes after has ended.
  void ran(Work& work);
  void host_waited_for(const Work& work);
  // Whether the program has recorded an event, and so may ask for the time of what follows.
  [[nodiscard]] bool is_watched() const { return watched_; }

 private:
  struct Engines {
    Engine multiprocessors, upload, download, bus;
  };

  double estimated_end(const Work& work);
  [[nodiscard]] double library_nanoseconds(const Operation& call) const;
  double end_of_copy(const Work& work, const Operation& copy);
  [[nodiscard]] double nanoseconds(const std::string& name) const {
    return 1e3 * constants_[name + "_us"];
  }
  [[nodiscard]] double event_nanoseconds() const {
    return nanoseconds("cold_launch") - nanoseconds("launch_gap");
  }

  Context& context_;
  timing::Constants constants_;
  std::array<Engines, kDeviceCount> engines_;
  double host_time_ = 0;
  double next_call_ = 0;       // when the host is done with its last launch or copy
  std::uint64_t waiting_ = 0;  // work that has been issued and not run
  bool watched_ = false;
};

}  // namespace warpsim
