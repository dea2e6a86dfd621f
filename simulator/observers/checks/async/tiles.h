// `missing-sync` and `race` for shared memory that bulk copies and wgmma use.
//
// Such an operation is under way until some thread has waited for it. Whoever touches its bytes,
// unless both only read, must come after one of those waits, in the order of race/ordering.h.
#pragma once

#include <array>
#include <cstdint>
#include <set>
#include <string>

#include "machine/events.h"
#include "observers/checks/async/proxies.h"
#include "observers/checks/async/state.h"
#include "observers/checks/race/detector.h"

namespace warpsim {

// "thread 5 reads it", or "the wgmma of thread 64 reads it".
std::string action_of(const Watch& watch, const Request& request, unsigned lane);

class TileGuard {
 public:
  TileGuard(Watch& watch, RaceDetector& races, ProxyFences& fences);

  void on_block_start(const Block& block);

  // Each starts an operation, to which the async proxy's accesses then belong.
  void on_bulk_copy(const event::BulkCopyStart& copy);
  void on_multiply(const Issuer& issuer);

  void on_access(const Request& request) {
    if (enabled_) check(request);
  }

  void on_bulk_commit(const Warp& warp, LaneMask lanes);
  void on_bulk_wait(const Warp& warp, LaneMask lanes, std::uint32_t pending);
  void on_multiply_wait(const Warp& warp, std::uint32_t pending);
  // The lanes have seen that the groups before `completed` are complete.
  void on_wait(Sequence& sequence, const Warp& warp, LaneMask lanes, std::uint32_t completed);
  // Those of `lanes` that come after a wait for the operation.
  LaneMask lanes_after(const AsyncOperation& operation, const Warp& warp, LaneMask lanes);

  // Whether a fault was reported on this SharedVariable.
  [[nodiscard]] bool names(const void* object) const { return objects_.count(object) != 0; }

 private:
  // The lanes that are known to come after a group.
  struct Verdict {
    const Sequence* sequence = nullptr;
    std::uint32_t group = 0;
    LaneMask lanes = 0;
  };

  void start(AsyncOperation::Kind kind, const Issuer& issuer, const Sequence* sequence,
             std::uint32_t group);
  void check(const Request& request);
  void check_column(const Request& request, unsigned column);
  void check_against_threads(const Request& request);
  void mark_thread_store(const Request& request);
  void leave_marks(const Request& request);
  Fault* report(const char* kind, const Request& request, std::uint32_t other_place);
  void report_early(const Request& request, unsigned lane, const AsyncOperation& earlier);

  Watch& watch_;
  RaceDetector& races_;
  ProxyFences& fences_;
  bool enabled_;
  const AsyncOperation* current_ = nullptr;
  // By column; they hold for one operation, or for one request of a thread.
  std::array<Verdict, AsyncArrayShadow::kFirstMultiply + kMaxWarpgroups> verdicts_{};
  std::set<const void*> objects_;
};

}  // namespace warpsim
