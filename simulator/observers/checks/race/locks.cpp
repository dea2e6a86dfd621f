#include "observers/checks/race/locks.h"

#include <algorithm>
#include <cstring>

namespace warpsim {

void HeldLock::on_write(const Request& request) {
  const AccessShape& shape = *request.shape;
  if ((shape.lanes & holder_) != 0 && request.data_of(first_lane(holder_)) == address_) {
    holder_ = 0;
    return;
  }
  if (!request.instruction.memory.swaps || !request.instruction.uses.poll) return;
  for (const unsigned lane : EachLane(shape.lanes)) {
    if (std::memcmp(request.data_of(lane), request.value_of(lane), shape.bytes) == 0) continue;
    // Threads that wait for different values take turns in a fixed order, so the value counts too.
    std::uint64_t found = 0;
    std::memcpy(&found, request.value_of(lane), std::min<std::size_t>(shape.bytes, sizeof found));
    constexpr std::uint64_t kMixer = 0x9E3779B97F4A7C15;
    // Where an object lies differs from run to run, so its size stands for it.
    const std::uint64_t place = std::uint64_t{request.target.size} << 32 | request.offset_of(lane);
    name_ = std::max<std::uint16_t>((place + (found + 1) * kMixer) * kMixer >> 48, 1);
    address_ = request.data_of(lane);
    holder_ = lane_bit(lane);
    acquired_.reset();
    return;
  }
}

void HeldLock::on_acquire(LaneMask lanes, Scope scope) {
  if ((lanes & holder_) != 0 && acquired_ < scope) acquired_ = scope;
}

void HeldLock::label(Stamp& stamp) const {
  stamp.lock = name_;
  if (stamp.trait != Trait::kNone) return;
  if (!acquired_) stamp.trait = Trait::kUnacquired;
  if (acquired_ == Scope::kBlock) stamp.trait = Trait::kAcquiredInBlock;
}

}  // namespace warpsim
