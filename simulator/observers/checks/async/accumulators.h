// `missing-sync` for a wgmma's registers: an accumulator is used before wgmma.wait_group has
// covered it, or a wgmma lacks its wgmma.fence.
#pragma once

#include "machine/observer.h"
#include "observers/checks/watch.h"

namespace warpsim {

class AccumulatorGuard {
 public:
  explicit AccumulatorGuard(Watch& watch)
      : watch_(watch), enabled_(watch.request.kernel->uses_async_proxy) {}

  void on_instruction(const Step& step) {
    if (enabled_) follow(step);
  }
  // With -G every variable lives in local memory, so its state goes there and back.
  void on_request(const Request& request) {
    if (enabled_ && request.target.frame != nullptr) follow(request);
  }
  void after_meeting(const Warp& warp, const Instruction& instruction);

 private:
  std::vector<PendingSum>& sums_of(const Frame& frame);
  void follow(const Step& step);
  void follow(const Request& request);
  void check_fence(const Warp& warp, const Instruction& wgmma);

  Watch& watch_;
  bool enabled_;
};

}  // namespace warpsim
