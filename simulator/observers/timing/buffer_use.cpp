#include "observers/timing/buffer_use.h"

#include <numeric>
#include <utility>

namespace warpsim::timing {

BufferWatch::BufferWatch(const Code& code, const Constants& constants)
    : code_(code),
      constants_(constants),
      float_ns_(constants["atomic_same_address_ns"]),
      integer_ns_(constants["atomic_same_address_int_ns"]),
      sector_ns_(constants["atomic_same_line_ns"] * kSectorBytes / kLineBytes),
      slice_bytes_(static_cast<std::uint64_t>(constants["atomic_slice_bytes"])) {}

void BufferWatch::on_request(const Request& request) {
  const Uses& uses = request.instruction.uses;
  const bool steers = uses.branch || uses.address;
  if (request.kind == AccessKind::kAtomic) on_atomic(request);
  const Allocation* allocation = request.target.allocation;
  if (allocation == nullptr) {
    steered_by_shared_ = steered_by_shared_ || (steers && request.target.shared != nullptr &&
                                                request.instruction.op != Op::kMbarrierTest);
    return;
  }
  if (allocation->kind == Allocation::Kind::kPinned) {
    (request.kind == AccessKind::kLoad ? pinned_read_ : pinned_written_) +=
        lane_count(request.shape->leaders) * request.shape->bytes;
  }
  if (std::exchange(last_[request.site], allocation) == allocation) return;
  if (request.kind != AccessKind::kStore) use_.read.insert(allocation->address);
  if (request.kind != AccessKind::kLoad) use_.written.insert(allocation->address);
  use_.managed = use_.managed || allocation->kind == Allocation::Kind::kManaged;
  if (steers) use_.steering.insert(allocation->address);
}

void BufferWatch::on_atomic(const Request& request) {
  const AccessShape& shape = *request.shape;
  const LineUse& site = code_.site_at(request.instruction.ptx_line);
  collisions_ += lane_count(shape.lanes & ~shape.leaders);
  if (!is_global_traffic(request)) return;
  const double turn_ns = site.floating ? float_ns_ : integer_ns_;
  for (LaneMask rest = shape.lanes; rest != 0;) {
    const std::uint64_t line = request.address_of(first_lane(rest)) / kLineBytes;
    std::array<unsigned, kLineBytes / 4> lanes_by_word{};
    std::array<unsigned, kLineBytes / kSectorBytes> turns{};
    for (const unsigned lane : EachLane(rest)) {
      if (request.address_of(lane) / kLineBytes != line) continue;
      const unsigned offset = request.address_of(lane) % kLineBytes;
      const unsigned lanes = site.aggregated ? 1 : ++lanes_by_word[offset / 4];
      turns[offset / kSectorBytes] = std::max(turns[offset / kSectorBytes], lanes);
      rest &= ~lane_bit(lane);
    }
    const std::uint64_t block = request.warp.block->number;
    Contention& contention = slices_[line * kLineBytes / slice_bytes_];
    if (contention.nanoseconds == 0) contention.first_block = block;
    contention.shared = contention.shared || block != contention.first_block;
    contention.nanoseconds +=
        std::max(*std::max_element(turns.begin(), turns.end()) * turn_ns,
                 std::accumulate(turns.begin(), turns.end(), 0U) * sector_ns_);
  }
}

BufferUse BufferWatch::use() const {
  BufferUse use = use_;
  if (steered_by_shared_) use.steering = use.read;
  return use;
}

double BufferWatch::atomic_cycles(double scale) const {
  double longest = 0;
  for (const auto& [slice, each] : slices_) {
    longest = std::max(longest, each.nanoseconds * (each.shared ? scale : 1));
  }
  return constants_.cycles(longest);
}

double BufferWatch::bus_cycles(double scale) const {
  return scale * std::max(pinned_read_ * constants_.cycles_each("h2d_pinned_gbs"),
                          pinned_written_ * constants_.cycles_each("d2h_pinned_gbs"));
}

}  // namespace warpsim::timing
