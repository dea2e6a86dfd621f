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
    entries_.push_back({{owner, touch.kind, &touch.where, {}}, {}});
  }
  auto& pieces = entries_[at->second].pieces;
  for (std::size_t offset = touch.offset, end = offset + touch.bytes; offset < end;) {
    const std::size_t within = offset % kPieceBytes;
    const std::size_t bytes = std::min(end - offset, kPieceBytes - within);
    pieces.try_emplace(offset - within, kPieceBytes).first->second.insert(within, bytes);
    offset += bytes;
  }
}

Footprint FootprintRecorder::finish() const {
  Footprint footprint;
  for (const auto& [use, pieces] : entries_) {
    std::vector<Range>& ranges = footprint.emplace_back(use).ranges;
    for (const auto& [first, bytes] : pieces) {
      for (std::size_t begin = bytes.next(true, 0, kPieceBytes); begin < kPieceBytes;) {
        const std::size_t end = bytes.next(false, begin, kPieceBytes);
        if (ranges.empty() || ranges.back().end != first + begin)
          ranges.push_back({first + begin, 0});
        ranges.back().end = first + end;
        begin = bytes.next(true, end, kPieceBytes);
      }
    }
    if (ranges.empty()) footprint.pop_back();
  }
  return footprint;
}

}  // namespace warpsim
