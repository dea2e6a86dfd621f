// The observer that notes what a sample overwrites in global memory, and puts it back at its end.
#pragma once

#include <algorithm>
#include <cstring>
#include <deque>
#include <map>
#include <vector>

#include "machine/observer.h"
#include "observers/timing/constants.h"

namespace warpsim::timing {

class Undo final : public Observer {
 public:
  Undo() = default;
  Undo(const Undo&) = delete;
  Undo& operator=(const Undo&) = delete;
  ~Undo() override {
    for (const auto& [allocation, offset, bytes] : saved_) {
      // A cooperative launch frees its barrier as it ends.
      if (!allocation->freed)
        std::memcpy(allocation->data + offset, bytes.data(), size_at(*allocation, offset));
    }
  }

  void on_request(const Request& request) override {
    if (request.kind == AccessKind::kStore) save(request);
  }
  void on_event(const MachineEvent& event) override {
    if (const auto* atomic = std::get_if<event::AtomicStart>(&event)) save(atomic->request);
  }

 private:
  struct Sector {
    const Allocation* allocation;
    std::size_t offset;
    std::array<std::byte, kSectorBytes> bytes;
  };

  static std::size_t size_at(const Allocation& allocation, std::size_t offset) {
    return std::min<std::size_t>(kSectorBytes, allocation.size - offset);
  }

  void save(const Request& request) {
    const Allocation* allocation = request.target.allocation;
    if (allocation == nullptr) return;
    std::vector<bool>& is_saved = is_saved_[allocation];
    is_saved.resize(allocation->size / kSectorBytes + 1);
    for (const unsigned lane : EachLane(request.shape->leaders)) {
      const std::size_t first = request.data_of(lane) - allocation->data;
      for (std::size_t at = first - first % kSectorBytes; at < first + request.shape->bytes;
           at += kSectorBytes) {
        if (is_saved[at / kSectorBytes]) continue;
        is_saved[at / kSectorBytes] = true;
        saved_.push_back({allocation, at, {}});
        std::memcpy(saved_.back().bytes.data(), allocation->data + at, size_at(*allocation, at));
      }
    }
  }

  std::map<const Allocation*, std::vector<bool>> is_saved_;  // by sector
  std::deque<Sector> saved_;
};

}  // namespace warpsim::timing
