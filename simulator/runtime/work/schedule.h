// When each piece of work starts and ends, which is what events tell. Times are nominal
// nanoseconds, so that events are ordered and the same in every run. They are not GPU time.
#pragma once

#include <algorithm>
#include <cstdint>

#include "runtime/work/work.h"

namespace warpsim {

class Schedule {
 public:
  // Nothing starts before the host has issued it.
  void issued(Work& work) const { work.start_time = host_time_; }

  // Its duration is known now, and all that it comes after has ended.
  static void ran(Work& work) {
    for (const WorkPtr& earlier : work.after) {
      work.start_time = std::max(work.start_time, earlier->end_time);
    }
    work.end_time = work.start_time + work.duration;
  }

  void host_waited_for(const Work& work) { host_time_ = std::max(host_time_, work.end_time); }

 private:
  std::uint64_t host_time_ = 0;
};

}  // namespace warpsim
