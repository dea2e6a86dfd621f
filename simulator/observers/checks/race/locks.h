// A thread that takes a lock and does not acquire has no race if it happens to be the first to take
// it. But it need not be, so its accesses do not come before those of the lock's later holders.
#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>

#include "machine/request.h"
#include "observers/checks/race/stamp.h"

namespace warpsim {

// The lock that one lane of a warp took last, until it gives it back.
class HeldLock {
 public:
  // For a strong access that writes: a swap that steers takes a lock, if it changes its value.
  void on_write(const Request& request);
  void on_acquire(LaneMask lanes, Scope scope);
  // Says in the stamp of the holder's access which lock it has, and how far it has acquired.
  void label(Stamp& stamp, LaneMask lanes) const {
    if (lanes == holder_) label(stamp);
  }

 private:
  void label(Stamp& stamp) const;

  const std::byte* address_ = nullptr;
  std::uint16_t name_ = 0;
  LaneMask holder_ = 0;
  std::optional<Scope> acquired_;
};

// Whether the two would race if their threads had taken their lock in the other order.
inline bool relies_on_being_first(const Stamp& earlier, const Stamp& now) {
  if (now.lock == 0 || earlier.lock != now.lock || earlier.epoch != now.epoch) return false;
  const bool needs_acquire = earlier.strength == Strength::kPlain ||
                             now.strength == Strength::kPlain ||
                             (earlier.is_volatile_store() && now.is_volatile_store());
  return needs_acquire &&
         (earlier.trait == Trait::kUnacquired ||
          (earlier.trait == Trait::kAcquiredInBlock && earlier.block != now.block));
}

}  // namespace warpsim
