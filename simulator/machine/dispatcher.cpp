#include "machine/dispatcher.h"

#include <algorithm>
#include <numeric>
#include <utility>

#include "machine/shuffle.h"

namespace warpsim {

Dispatcher::Dispatcher(const LaunchRequest& request, std::function<void()> hire)
    : request_(request),
      size_(request.cluster.count()),
      capacity_(std::max<std::uint64_t>(request.resident_blocks / size_, 1)),
      hire_(std::move(hire)) {
  const std::vector<std::uint64_t>& chosen = request.sample.clusters;
  progress_.blocks = chosen.empty() ? request.grid.count() : chosen.size() * size_;
}

// A seed shuffles clusters within a wave only. Like a GPU, that never makes a block wait for an
// earlier one that cannot start: scans by look-back rely on it.
std::uint64_t Dispatcher::next_cluster(std::uint64_t turn) {
  if (!request_.sample.clusters.empty()) return request_.sample.clusters[turn];
  if (wave_.empty()) {
    wave_.resize(std::min(capacity_, progress_.blocks / size_ - turn));
    std::iota(wave_.rbegin(), wave_.rend(), turn);
    shuffle(wave_, request_.seed, ~turn);
  }
  const std::uint64_t cluster = wave_.back();
  wave_.pop_back();
  return cluster;
}

std::optional<Dispatcher::Ticket> Dispatcher::take() {
  const std::lock_guard lock(mutex_);
  if (progress_.blocks_started == progress_.blocks || stopped_turn_ != kNever) return std::nullopt;
  const std::uint64_t turn = progress_.blocks_started / size_;
  progress_.blocks_started += size_;
  return Ticket{turn, next_cluster(turn)};
}

bool Dispatcher::has_more() {
  const std::lock_guard lock(mutex_);
  return progress_.blocks_started < progress_.blocks;
}

void Dispatcher::finish_cluster() {
  const std::lock_guard lock(mutex_);
  progress_.blocks_done += size_;
}

Dispatcher::Progress Dispatcher::account(std::uint64_t more_instructions) {
  const std::lock_guard lock(mutex_);
  progress_.instructions += more_instructions;
  const bool has_work = progress_.blocks_started < progress_.blocks && stopped_turn_ == kNever;
  if (hire_ && more_instructions > 0 && has_work) std::exchange(hire_, nullptr)();
  return progress_;
}

bool Dispatcher::goes_on(std::uint64_t turn) {
  const std::lock_guard lock(mutex_);
  return turn < stopped_turn_ &&
         (!request_.progress || request_.progress(progress_.blocks_done, progress_.instructions));
}

void Dispatcher::stop(std::uint64_t turn, LaunchResult::Outcome outcome, Fault cause) {
  const std::lock_guard lock(mutex_);
  if (turn >= stopped_turn_) return;
  stopped_turn_ = turn;
  result_.outcome = outcome;
  result_.cause = std::move(cause);
}

LaunchResult Dispatcher::result() {
  result_.instructions = progress_.instructions;
  return std::move(result_);
}

}  // namespace warpsim
