// Hands out a launch's clusters to the host threads that run it, and keeps their common accounts.
#pragma once

#include <cstdint>
#include <functional>
#include <mutex>
#include <optional>
#include <vector>

#include "machine/launch.h"

namespace warpsim {

class Dispatcher {
 public:
  struct Ticket {
    std::uint64_t turn;  // how many started before it
    std::uint64_t cluster;
  };

  struct Progress {
    std::uint64_t instructions = 0;
    std::uint64_t blocks = 0, blocks_started = 0, blocks_done = 0;
  };

  // `hire` is called once, when the launch has proved long enough to repay more threads.
  Dispatcher(const LaunchRequest& request, std::function<void()> hire);

  // How many clusters fit on the device at once.
  [[nodiscard]] std::uint64_t capacity() const { return capacity_; }
  // Nothing once all have started, or one has stopped.
  std::optional<Ticket> take();
  [[nodiscard]] bool has_more();
  void finish_cluster();
  Progress account(std::uint64_t more_instructions);
  // False after an interruption, or when a cluster with an earlier turn has stopped.
  bool goes_on(std::uint64_t turn);
  // The earliest turn's stop is kept, which is the one that a single thread would have met.
  void stop(std::uint64_t turn, LaunchResult::Outcome outcome, Fault cause);

  // Once every thread has ended.
  LaunchResult result();

 private:
  static constexpr std::uint64_t kNever = ~std::uint64_t{0};

  std::uint64_t next_cluster(std::uint64_t turn);

  const LaunchRequest& request_;
  const std::uint64_t size_;  // blocks in a cluster
  const std::uint64_t capacity_;
  std::function<void()> hire_;

  std::mutex mutex_;
  Progress progress_;
  std::vector<std::uint64_t> wave_;  // clusters yet to start, the next one last
  std::uint64_t stopped_turn_ = kNever;
  LaunchResult result_;
};

}  // namespace warpsim
