// A set of byte offsets below a fixed size, one bit each.
#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <vector>

namespace warpsim {

class ByteSet {
 public:
  ByteSet() = default;
  explicit ByteSet(std::size_t size) : words_((size + 63) / 64), missing_(size) {}

  [[nodiscard]] bool full() const { return __atomic_load_n(&missing_, __ATOMIC_RELAXED) == 0; }

  // With a set of the same size.
  bool operator==(const ByteSet& other) const {
    return missing_ == other.missing_ && (full() || words_ == other.words_);
  }

  void insert(std::size_t first, std::size_t bytes) {
    if (full()) return;
    visit(first, bytes, [&](std::size_t word, std::uint64_t bits) {
      missing_ -= __builtin_popcountll(bits & ~words_[word]);
      words_[word] |= bits;
    });
  }

  // While other threads may do the same.
  void insert_atomically(std::size_t first, std::size_t bytes) {
    std::size_t added = 0;
    visit(first, bytes, [&](std::size_t word, std::uint64_t bits) {
      if ((bits & ~__atomic_load_n(&words_[word], __ATOMIC_RELAXED)) == 0) return;
      added +=
          __builtin_popcountll(bits & ~__atomic_fetch_or(&words_[word], bits, __ATOMIC_RELAXED));
    });
    if (added != 0) __atomic_fetch_sub(&missing_, added, __ATOMIC_RELAXED);
  }

  void erase(std::size_t first, std::size_t bytes) {
    visit(first, bytes, [&](std::size_t word, std::uint64_t bits) {
      missing_ += __builtin_popcountll(bits & words_[word]);
      words_[word] &= ~bits;
    });
  }

  // How many bytes of the range are in the set.
  [[nodiscard]] std::size_t count(std::size_t first, std::size_t bytes) const {
    if (full()) return bytes;
    std::size_t found = 0;
    visit(first, bytes, [&](std::size_t word, std::uint64_t bits) {
      found += __builtin_popcountll(bits & words_[word]);
    });
    return found;
  }

  // The first offset in [first, end) that is in the set, or with `present` false that is not.
  // `end` when there is none.
  [[nodiscard]] std::size_t next(bool present, std::size_t first, std::size_t end) const {
    if (full()) return present ? first : end;
    for (; first < end; first += 64 - first % 64) {
      const std::uint64_t word = words_[first / 64];
      const std::uint64_t bits = (present ? word : ~word) >> (first % 64);
      if (bits != 0) return std::min(end, first + __builtin_ctzll(bits));
    }
    return end;
  }

 private:
  template <class Visitor>
  static void visit(std::size_t first, std::size_t bytes, Visitor visitor) {
    while (bytes > 0) {
      const std::size_t span = std::min(bytes, 64 - first % 64);
      visitor(first / 64, (~std::uint64_t{0} >> (64 - span)) << (first % 64));
      first += span;
      bytes -= span;
    }
  }

  std::vector<std::uint64_t> words_;
  std::size_t missing_ = 0;
};

}  // namespace warpsim
