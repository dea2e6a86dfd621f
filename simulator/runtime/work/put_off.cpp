#include "runtime/work/put_off.h"

#include <algorithm>
#include <vector>

namespace warpsim {
namespace {

// The host does this much in a moment, and in a few seconds.
constexpr double kLittleWork = 2e6, kMostWork = 300e6;
// The host that reads no more than this wants a flag or a count, and may act on it.
constexpr std::size_t kDecisionBytes = 256;
constexpr std::size_t kMostLaunches = 1024;

bool meet(const PutOff::BufferSet& one, const PutOff::BufferSet& other) {
  return std::any_of(one.begin(), one.end(), [&](auto& each) { return other.count(each) != 0; });
}

}  // namespace

bool PutOff::takes(const Launch& launch) const {
  // Nothing tells when the host reads managed or pinned memory.
  const auto decides = [](auto& each) {
    return each->host_visible() && each->size <= kDecisionBytes;
  };
  const bool wanted = std::any_of(launch.written.begin(), launch.written.end(), decides);
  return launch.work > (wanted ? kMostWork : kLittleWork) || is_stale(launch.read) ||
         std::any_of(launches_.begin(), launches_.end(), [&](const Launch& earlier) {
           return meet(launch.written, earlier.read) || meet(launch.written, earlier.written);
         });
}

void PutOff::add(Launch launch) {
  launches_.push_back(std::move(launch));
  if (launches_.size() <= kMostLaunches) return;
  lost_.merge(launches_.front().written);
  launches_.pop_front();
}

bool PutOff::is_stale(const BufferSet& buffers) const {
  return meet(buffers, lost_) || std::any_of(launches_.begin(), launches_.end(), [&](auto& launch) {
           return meet(buffers, launch.written);
         });
}

bool PutOff::settle(const BufferSet& buffers) { return settle(buffers, kMostWork); }

// Going backwards, a launch is due if a later one that is due touches what it writes, or writes
// what it reads.
bool PutOff::settle(const BufferSet& buffers, double most_work) {
  BufferSet touched = buffers;
  BufferSet written;
  std::vector<bool> due(launches_.size());
  double work = 0;
  for (std::size_t i = launches_.size(); i-- > 0;) {
    const Launch& launch = launches_[i];
    due[i] = meet(launch.written, touched) || meet(launch.read, written);
    if (!due[i]) continue;
    work += launch.work;
    touched.insert(launch.read.begin(), launch.read.end());
    touched.insert(launch.written.begin(), launch.written.end());
    written.insert(launch.written.begin(), launch.written.end());
  }
  const auto freed = [](auto& buffer) { return buffer->freed; };
  if (work == 0 || work > most_work || meet(touched, lost_) ||
      std::any_of(touched.begin(), touched.end(), freed)) {
    return false;
  }
  std::deque<Launch> all = std::exchange(launches_, {});
  for (std::size_t i = 0; i < all.size(); ++i) {
    if (due[i]) all[i].run();
    if (!due[i]) launches_.push_back(std::move(all[i]));
  }
  return true;
}

void PutOff::drop_users_of(const std::shared_ptr<Buffer>& buffer) {
  for (auto launch = launches_.begin(); launch != launches_.end();) {
    const bool uses = launch->read.count(buffer) + launch->written.count(buffer) != 0;
    if (uses) lost_.merge(launch->written);
    launch = uses ? launches_.erase(launch) : launch + 1;
  }
}

void PutOff::before(const Work& work, bool runs) {
  BufferSet read;
  for (const Use& use : work.footprint) {
    if (use.kind == AccessKind::kLoad) read.insert(use.buffer);
  }
  const std::optional<Operation>& operation = work.task->operation();
  const bool decides = operation && operation->direction == Operation::Direction::kDeviceToHost &&
                       operation->bytes <= kDecisionBytes;
  if (runs) settle(read, decides ? kMostWork : kLittleWork);
  const bool sound = runs && !is_stale(read);
  for (const Use& use : work.footprint) {
    if (use.kind == AccessKind::kLoad) continue;
    drop_users_of(use.buffer);
    if (!sound) lost_.insert(use.buffer);
    if (sound && use.ranges[0].end - use.ranges[0].begin == use.buffer->size)
      lost_.erase(use.buffer);
  }
}

}  // namespace warpsim
