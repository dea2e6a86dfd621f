// The bytes that one copy, memset or kernel reads and writes.
#pragma once

#include <cstddef>
#include <map>
#include <memory>
#include <optional>
#include <tuple>
#include <vector>

#include "machine/memory/buffer.h"

namespace warpsim {

struct Range {
  std::size_t begin, end;  // offsets in a buffer
};

struct Use {
  std::shared_ptr<Buffer> buffer;
  AccessKind kind;
  const SourceLine* where;    // in a kernel; else null
  std::vector<Range> ranges;  // ascending and apart; never empty

  // The first part of `range` that this use covers.
  [[nodiscard]] std::optional<Range> overlap(Range range) const;
};

using Footprint = std::vector<Use>;

struct Conflict {
  const Use* first;
  const Use* second;
  Range range;
};

// Two accesses to the same bytes whose order matters.
std::optional<Conflict> find_conflict(const Footprint& first, const Footprint& second);

// Gathers a running kernel's footprint. Strong loads and stores are left out: they are how a
// kernel and the host, or two kernels, signal each other.
class FootprintRecorder {
 public:
  void add(const GlobalTouch& touch);
  [[nodiscard]] Footprint finish() const;
  [[nodiscard]] bool signalled_host() const { return signalled_host_; }

 private:
  // Bytes are marked in pieces, so that the cost follows what is touched and not the buffer's size.
  static constexpr std::size_t kPieceBytes = 16 << 10;

  struct Entry {
    Use use;
    std::map<std::size_t, ByteSet> pieces;  // by their first offset
  };

  std::vector<Entry> entries_;  // in the order first seen, so that reports are the same every run
  std::map<std::tuple<const Allocation*, AccessKind, const SourceLine*>, std::size_t> index_;
  bool signalled_host_ = false;
};

}  // namespace warpsim
