#include "observers/banks.h"

#include <algorithm>

namespace warpsim {
namespace {

constexpr unsigned kBanks = 32;

// Whether every lane reads what lane ^ `distance` does.
bool reads_in_pairs(const AccessShape& shape, unsigned distance) {
  for (const unsigned lane : EachLane(shape.lanes)) {
    const unsigned partner = lane ^ distance;
    if (has_lane(shape.lanes, partner) && shape.offsets[partner] != shape.offsets[lane])
      return false;
  }
  return true;
}

// Shared memory serves 128 bytes at a time, so it takes 8-byte accesses by half warps and 16-byte
// ones by quarters. A load whose neighbouring lanes pair up is served twice as many lanes at once.
unsigned lanes_per_phase(const Request& request, unsigned bytes) {
  const AccessShape& shape = *request.shape;
  if (bytes <= kBankBytes) return kWarpSize;
  const bool paired = request.instruction.role == Role::kLoad &&
                      (reads_in_pairs(shape, 1) || reads_in_pairs(shape, 2));
  return kBanks * kBankBytes / bytes * (paired ? 2 : 1);
}

}  // namespace

unsigned distinct_units(const AccessShape& shape, LaneMask lanes, unsigned start, unsigned unit,
                        Lanes<std::uint32_t>& units) {
  unsigned count = 0;
  for (const unsigned lane : EachLane(lanes)) units[count++] = (start + shape.offsets[lane]) / unit;
  if (!shape.ascending) std::sort(units.begin(), units.begin() + count);
  return std::unique(units.begin(), units.begin() + count) - units.begin();
}

// A phase takes as many wavefronts as its busiest bank has different words.
Wavefronts wavefronts_of(const Request& request, unsigned start, unsigned bytes) {
  const AccessShape& shape = *request.shape;
  const unsigned width = lanes_per_phase(request, bytes);
  const unsigned unit = std::max(bytes, kBankBytes);
  const unsigned groups_of_banks = kBanks * kBankBytes / unit;
  Wavefronts wavefronts;
  for (unsigned first = 0; first < kWarpSize; first += width) {
    const LaneMask lanes = shape.lanes & (kAllLanes >> (kWarpSize - width) << first);
    if (lanes == 0) continue;
    Lanes<std::uint32_t> words;
    std::array<std::uint8_t, kBanks> depths{};
    const unsigned count = distinct_units(shape, lanes, start, unit, words);
    for (unsigned i = 0; i < count; ++i) ++depths[words[i] % groups_of_banks];
    wavefronts.count += *std::max_element(depths.begin(), depths.end());
    ++wavefronts.least;
  }
  return wavefronts;
}

}  // namespace warpsim
