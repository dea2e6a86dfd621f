// Under WARPSIM_ESTIMATE_ONLY, the launches that were estimated and not run. They are run after
// all, if that is quick enough, when their results would decide what later code does.
#pragma once

#include <deque>
#include <functional>
#include <set>

#include "runtime/work/work.h"

namespace warpsim {

class PutOff {
 public:
  using BufferSet = std::set<std::shared_ptr<Buffer>>;

  struct Launch {
    BufferSet read, written;
    double work = 0;  // see observers/timing/meter.h
    std::function<void()> run;
  };

  [[nodiscard]] bool empty() const { return launches_.empty(); }
  // Whether a launch must wait its turn here. If not, the caller runs it.
  [[nodiscard]] bool takes(const Launch& launch) const;
  void add(Launch launch);
  // Brings the buffers up to date, if it can. Returns whether that ran anything.
  bool settle(const BufferSet& buffers);
  // Whether any of them lacks the results of work that was not run.
  [[nodiscard]] bool is_stale(const BufferSet& buffers) const;

  // A copy, a memset or a library call is about to run, or else to be left out.
  void before(const Work& work, bool runs);

 private:
  bool settle(const BufferSet& buffers, double most_work);
  void drop_users_of(const std::shared_ptr<Buffer>& buffer);

  std::deque<Launch> launches_;
  BufferSet lost_;  // written by work that will never run
};

}  // namespace warpsim
