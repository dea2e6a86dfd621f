#include "runtime/work/queue.h"

#include <algorithm>
#include <utility>

#include "runtime/work/hazards.h"
#include "runtime/work/host_guard.h"

namespace warpsim {
namespace {

// A GPU's queue is about this deep too, and then makes the host wait.
constexpr std::size_t kDepth = 1024;

Clock clock_after(const Works& works) {
  Clock clock;
  for (const WorkPtr& work : works) {
    if (!work->in_flight) continue;
    clock.resize(std::max(clock.size(), work->clock.size()));
    for (std::size_t lane = 0; lane < work->clock.size(); ++lane) {
      clock[lane] = std::max(clock[lane], work->clock[lane]);
    }
  }
  return clock;
}

void sort_by_age(Works& works) {
  std::sort(works.begin(), works.end(), [](auto& a, auto& b) { return a->id < b->id; });
}

void note_in(Timeline& timeline, const Work& work) {
  std::optional<Operation> operation = work.task->operation();
  if (operation) {
    operation->device = work.device;
    operation->stream = work.stream;
    operation->from_graph = work.from_graph;
  }
  WorkIds after;
  for (const WorkPtr& earlier : work.after) after.push_back(earlier->id);
  timeline.add(work.id, std::move(operation), after, work.trace);
}

}  // namespace

WorkPtr Queue::issue(Work description) {
  auto work = std::make_shared<Work>(std::move(description));
  work->queue = this;
  work->id = ++last_id_;
  schedule_.issued(*work);
  if (Timeline* timeline = context_.journal.timeline()) note_in(*timeline, *work);
  work->task->prepare(*work);
  place(work);
  return work;
}

void Queue::place(const WorkPtr& work) {
  Clock& clock = work->clock = clock_after(work->after);
  clock.resize(lanes_.size());
  std::size_t home = lanes_.size();
  for (std::size_t lane = 0; lane < lanes_.size(); ++lane) {
    const auto& chain = lanes_[lane];
    if (chain.empty() || chain.back()->id <= clock[lane]) home = std::min(home, lane);
    if (!work->touches_memory()) continue;
    for (auto other = chain.rbegin(); other != chain.rend() && (*other)->id > clock[lane];
         ++other) {
      if (!(*other)->touches_memory()) continue;
      work->rivals.push_back(*other);
      if ((*other)->state == Work::State::kQueued) (*other)->rivals.push_back(work);
    }
  }
  if (home == lanes_.size()) {
    lanes_.emplace_back();
    clock.emplace_back();
  }
  lanes_[home].push_back(work);
  clock[home] = work->id;
  ++size_;
}

void Queue::finish(const Works& works) {
  const Clock clock = clock_after(works);
  run_through(clock, Reason::kHostWaits);
  retire(clock);
  context_.journal.end_progress();
}

bool Queue::run_early(const Works& works) {
  return run_through(clock_after(works), Reason::kEarly);
}

void Queue::run_all() { run_through(clock_after(in_flight()), Reason::kHostIdle); }

void Queue::make_room() {
  if (size_ < kDepth) return;
  Works oldest = in_flight();
  oldest.resize(size_ - kDepth / 2);
  finish(oldest);
}

Works Queue::in_flight(WorkId after) const {
  Works works;
  for (const auto& chain : lanes_) {
    for (auto work = chain.rbegin(); work != chain.rend() && (*work)->id > after; ++work) {
      works.push_back(*work);
    }
  }
  sort_by_age(works);
  return works;
}

Works Queue::covered_by(const Clock& clock) const {
  Works works;
  for (std::size_t lane = 0; lane < clock.size(); ++lane) {
    for (const WorkPtr& work : lanes_[lane]) {
      if (work->id > clock[lane]) break;
      works.push_back(work);
    }
  }
  sort_by_age(works);
  return works;
}

bool Queue::run_through(const Clock& clock, Reason reason) {
  for (const WorkPtr& work : covered_by(clock)) {
    if (work->state == Work::State::kDone) continue;
    const bool on_host = work->task->is(Operation::Kind::kHostFunction);
    if (reason == Reason::kEarly && (on_host || work->state == Work::State::kRunning)) return false;
    work_done_.wait(context_.mutex, [&] { return work->state != Work::State::kRunning; });
    if (work->state == Work::State::kDone) continue;
    // A host function may tell any thread that the work before it is done.
    if (on_host) retire(clock_after(work->after));
    work->wants_footprint = reason != Reason::kHostWaits || !work->rivals.empty();
    run(*work);
  }
  return true;
}

void Queue::run(Work& work) {
  work.state = Work::State::kRunning;
  guard_.lift();
  if (const cudaError_t error = context_.devices[work.device].sticky_error; error == cudaSuccess) {
    work.task->run(work);
  } else {
    work.footprint.clear();
    context_.journal.launch_ended(work.id, {}, {});
    work.task->skip(work, error);
  }
  work.state = Work::State::kDone;
  work.in_reach.clear();
  schedule_.ran(work);
  work.after.clear();
  report_conflicts(work);
  work.rivals.clear();
  work_done_.notify_all();
}

void Queue::retire(const Clock& clock) {
  for (std::size_t lane = 0; lane < clock.size(); ++lane) {
    for (auto& chain = lanes_[lane]; !chain.empty() && chain.front()->id <= clock[lane];) {
      chain.front()->in_flight = false;
      schedule_.host_waited_for(*chain.front());
      chain.pop_front();
      --size_;
      guard_.lift();
    }
  }
}

}  // namespace warpsim
