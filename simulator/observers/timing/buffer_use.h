// The observer that notes what sampled blocks do to whole buffers, and to contended addresses.
#pragma once

#include <set>
#include <unordered_map>

#include "machine/observer.h"
#include "observers/beside.h"
#include "observers/timing/code.h"
#include "observers/timing/lines.h"

namespace warpsim::timing {

// By address, since a finding may outlive them.
using Allocations = std::set<std::uint64_t>;

struct BufferUse {
  Allocations read, written;
  Allocations steering;  // whose values decide a branch or an address
  bool managed = false;  // any of them
};

class BufferWatch final : public Observer {
 public:
  BufferWatch(const Code& code, const Constants& constants);

  void on_request(const Request& request) override;

  [[nodiscard]] BufferUse use() const;
  [[nodiscard]] double collisions() const { return collisions_; }
  // These two are least times in cycles, for a launch of `scale` times the work that was seen.
  // The L2 does the atomics on neighbouring addresses one after another.
  [[nodiscard]] double atomic_cycles(double scale) const;
  // Pinned memory is reached over the bus.
  [[nodiscard]] double bus_cycles(double scale) const;

 private:
  struct Contention {
    double nanoseconds = 0;
    std::uint64_t first_block = 0;
    bool shared = false;  // between blocks
  };

  void on_atomic(const Request& request);

  const Code& code_;
  const Constants& constants_;
  double float_ns_, integer_ns_, sector_ns_;
  std::uint64_t slice_bytes_;
  BufferUse use_;
  bool steered_by_shared_ = false;
  Beside<const Allocation*> last_;  // by site
  std::unordered_map<std::uint64_t, Contention> slices_;
  double collisions_ = 0;
  double pinned_read_ = 0, pinned_written_ = 0;
};

}  // namespace warpsim::timing
