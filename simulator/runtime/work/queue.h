// All work in flight, and the order that CUDA promises for it. Work runs as late as it may.
#pragma once

#include <condition_variable>
#include <cstddef>
#include <cstdint>
#include <deque>
#include <vector>

#include "runtime/base/context.h"
#include "runtime/work/put_off.h"
#include "runtime/work/schedule.h"
#include "runtime/work/work.h"

namespace warpsim {

class HostGuard;

class Queue {
 public:
  Queue(Context& context, HostGuard& guard)
      : context_(context), guard_(guard), schedule_(context) {}

  [[nodiscard]] Context& context() const { return context_; }
  [[nodiscard]] const Schedule& schedule() const { return schedule_; }
  PutOff& put_off() { return put_off_; }

  // `work` has its task, its place and what it comes after.
  WorkPtr issue(Work work);

  // The host waits: this work and all before it run, and are no longer in flight.
  void finish(const Works& works);
  // Runs work ahead of need, and leaves it in flight. False if a host function stands in the way,
  // which may be waiting for the calling thread.
  bool run_early(const Works& works);
  // Likewise for all work, host functions included.
  void run_all();
  // Finishes the oldest work if the queue is full.
  void make_room();

  // Oldest first.
  [[nodiscard]] Works in_flight(WorkId after = 0) const;
  [[nodiscard]] WorkId last_id() const { return last_id_; }

 private:
  enum class Reason : std::uint8_t { kHostWaits, kEarly, kHostIdle };

  void place(const WorkPtr& work);
  [[nodiscard]] Works covered_by(const Clock& clock) const;
  bool run_through(const Clock& clock, Reason reason);
  void run(Work& work);
  void retire(const Clock& clock);

  Context& context_;
  HostGuard& guard_;
  // Chains of work, each piece ordered after the one before it. Streams would do, but for graphs.
  std::vector<std::deque<WorkPtr>> lanes_;
  std::size_t size_ = 0;
  WorkId last_id_ = 0;
  Schedule schedule_;
  PutOff put_off_;
  std::condition_variable_any work_done_;
};

}  // namespace warpsim
