// Copies of buffers, to tell whether they hold later what they held then.
#pragma once

#include <cstddef>
#include <cstdint>
#include <map>
#include <memory>
#include <vector>

#include "machine/memory/buffer.h"

namespace warpsim {

struct Snapshot {
  [[nodiscard]] bool matches(const Buffer& buffer) const;
  void restore(Buffer& buffer) const;

  std::vector<std::byte> bytes;
  ByteSet written;
};

using SnapshotPtr = std::shared_ptr<const Snapshot>;

// It must outlive its snapshots.
class Snapshots {
 public:
  explicit Snapshots(std::uint64_t capacity) : capacity_(capacity) {}

  // The buffer's last one if that still matches. Null if there is no room for another.
  SnapshotPtr take(const Buffer& buffer);

 private:
  std::uint64_t capacity_, used_ = 0;
  std::map<std::uint64_t, std::weak_ptr<const Snapshot>> latest_;  // by the buffer's serial number
};

}  // namespace warpsim
