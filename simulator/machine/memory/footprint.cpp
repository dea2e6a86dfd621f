#include "machine/memory/footprint.h"

#include <algorithm>

namespace warpsim {

std::optional<Range> Use::overlap(Range range) const {
  const auto next = std::partition_point(ranges.begin(), ranges.end(),
                                         [&](Range mine) { return mine.end <= range.begin; });
  if (next == ranges.end() || next->begin >= range.end) return std::nullopt;
  return Range{std::max(range.begin, next->begin), std::min(range.end, next->end)};
}

std::optional<Conflict> find_conflict(const Footprint& first, const Footprint& second) {
  for (const Use& a : first) {
    for (const Use& b : second) {
      const bool commute = a.kind == b.kind && a.kind != AccessKind::kStore;
      if (a.buffer != b.buffer || commute) continue;
      if (!b.overlap({a.ranges.front().begin, a.ranges.back().end})) continue;
      for (const Range range : a.ranges) {
        if (const auto shared = b.overlap(range)) return Conflict{&a, &b, *shared};
      }
    }
  }
  return std::nullopt;
}

void FootprintRecorder::add(const GlobalTouch& touch) {
  const auto& buffer = static_cast<const Buffer&>(touch.allocation);
  if ((touch.strong && touch.kind != AccessKind::kAtomic) || touch.system_scope) {
    signalled_host_ |= touch.kind == AccessKind::kStore && buffer.host_visible();
    return;
  }
  const auto [at, is_new] =
      index_.try_emplace({&buffer, touch.kind, &touch.where}, entries_.size());
  if (is_new) {
    const auto owner = std::const_pointer_cast<Buffer>(buffer.shared_from_this());
    entries_.push_back({{owner, touch.kind, &touch.where, {}}, ByteSet(buffer.size)});
  }
  entries_[at->second].bytes.insert(touch.offset, touch.bytes);
}

Footprint FootprintRecorder::finish() const {
  Footprint footprint;
  for (const auto& [use, bytes] : entries_) {
    Use& result = footprint.emplace_back(use);
    const std::size_t size = use.buffer->size;
    for (std::size_t begin = bytes.next(true, 0, size); begin < size;) {
      const std::size_t end = bytes.next(false, begin, size);
      result.ranges.push_back({begin, end});
      begin = bytes.next(true, end, size);
    }
    if (result.ranges.empty()) footprint.pop_back();
  }
  return footprint;
}

}  // namespace warpsim
