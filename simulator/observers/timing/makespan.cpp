#include "observers/timing/makespan.h"

#include <algorithm>
#include <queue>
#include <utility>
#include <vector>

namespace warpsim::timing {
namespace {

template <class T>
using LeastFirst = std::priority_queue<T, std::vector<T>, std::greater<>>;

// The blocks of a multiprocessor all advance at one pace, so each ends when `done` reaches its
// mark.
struct Residents {
  double done = 0;
  LeastFirst<double> marks;
};

}  // namespace

double makespan(std::uint64_t blocks, const std::function<double(std::uint64_t)>& work_of,
                unsigned multiprocessors, const Pace& pace) {
  std::vector<Residents> all(multiprocessors);
  std::uint64_t started = 0;
  for (; started < std::min(blocks, std::uint64_t{multiprocessors} * pace.resident); ++started) {
    all[started % multiprocessors].marks.push(work_of(started));
  }

  LeastFirst<std::pair<double, unsigned>> ends;
  const auto plan = [&](unsigned index, double now) {
    const Residents& one = all[index];
    if (one.marks.empty()) return;
    const double cycles = std::max(pace.alone, pace.shared * static_cast<double>(one.marks.size()));
    ends.emplace(now + (one.marks.top() - one.done) * cycles, index);
  };
  for (unsigned index = 0; index < multiprocessors; ++index) plan(index, 0);

  double now = 0;
  while (!ends.empty()) {
    const unsigned index = ends.top().second;
    now = ends.top().first;
    ends.pop();
    Residents& one = all[index];
    one.done = one.marks.top();
    one.marks.pop();
    if (started < blocks) one.marks.push(one.done + work_of(started++));
    plan(index, now);
  }
  return now;
}

}  // namespace warpsim::timing
