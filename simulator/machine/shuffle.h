// The orders that a seed chooses. std::shuffle differs from one standard library to the next.
#pragma once

#include <cstddef>
#include <cstdint>
#include <utility>
#include <vector>

namespace warpsim {

// Seed 0 leaves the items as they are. Each `occasion` has an order of its own, which does not
// depend on the occasions before it.
template <class T>
void shuffle(std::vector<T>& items, std::uint64_t seed, std::uint64_t occasion) {
  if (seed == 0) return;
  // Steele, Lea and Flood's SplitMix64.
  const auto mix = [](std::uint64_t bits) {
    bits = (bits ^ bits >> 30) * 0xBF58476D1CE4E5B9;
    bits = (bits ^ bits >> 27) * 0x94D049BB133111EB;
    return bits ^ bits >> 31;
  };
  std::uint64_t state = mix(mix(seed) + occasion);
  for (std::size_t i = items.size(); i > 1; --i) {
    std::swap(items[i - 1], items[mix(state += 0x9E3779B97F4A7C15) % i]);
  }
}

}  // namespace warpsim
