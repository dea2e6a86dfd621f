// A cache of 128-byte lines with four sectors each, which evicts the least recently used of a set.
#pragma once

#include <algorithm>
#include <cstdint>
#include <vector>

#include "observers/timing/constants.h"

namespace warpsim::timing {

class Cache {
 public:
  struct Entry {
    std::uint64_t line = ~std::uint64_t{0};
    std::uint64_t used = 0;
    double ready = 0;  // when its last sector arrives
    std::uint8_t sectors = 0, dirty = 0;
  };

  explicit Cache(double bytes)
      : sets_(std::max<std::size_t>(static_cast<std::size_t>(bytes / kLineBytes / kWays), 1)),
        entries_(sets_ * kWays) {}

  // Makes room for a line that is not there, with no sectors.
  Entry& operator[](std::uint64_t line) {
    const std::uint64_t hash = (line * 0x9E3779B97F4A7C15) >> 32;
    Entry* const set = &entries_[(hash * sets_ >> 32) * kWays];
    Entry* entry = set;
    for (Entry* way = set; way < set + kWays && entry->line != line; ++way) {
      if (way->line == line || way->used < entry->used) entry = way;
    }
    if (entry->line != line) *entry = {line};
    entry->used = ++uses_;
    return *entry;
  }

 private:
  static constexpr unsigned kWays = 16;

  std::size_t sets_;
  std::vector<Entry> entries_;
  std::uint64_t uses_ = 0;
};

}  // namespace warpsim::timing
