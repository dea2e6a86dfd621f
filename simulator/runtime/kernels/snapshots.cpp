#include "runtime/kernels/snapshots.h"

#include <cstring>

namespace warpsim {

bool Snapshot::matches(const Buffer& buffer) const {
  return std::memcmp(bytes.data(), buffer.data, buffer.size) == 0 && written == buffer.written;
}

void Snapshot::restore(Buffer& buffer) const {
  std::memcpy(buffer.data, bytes.data(), buffer.size);
  buffer.written = written;
}

SnapshotPtr Snapshots::take(const Buffer& buffer) {
  if (const auto known = latest_.find(buffer.serial); known != latest_.end()) {
    if (SnapshotPtr last = known->second.lock(); last->matches(buffer)) return last;
  }
  if (buffer.size > capacity_ - used_) return nullptr;
  const auto discard = [this, serial = buffer.serial](const Snapshot* snapshot) {
    used_ -= snapshot->bytes.size();
    if (const auto known = latest_.find(serial);
        known != latest_.end() && known->second.expired()) {
      latest_.erase(known);
    }
    delete snapshot;
  };
  SnapshotPtr snapshot(new Snapshot{{buffer.data, buffer.data + buffer.size}, buffer.written},
                       discard);
  used_ += buffer.size;
  latest_[buffer.serial] = snapshot;
  return snapshot;
}

}  // namespace warpsim
