// How addresses of shared, local and parameter memory are made.
//
// An address carries the number of the array that it was derived from, in bits far above any
// index. So an overrun of one array is never taken for a valid access to its neighbour.
#pragma once

#include <cstdint>

#include "ptx/module.h"

namespace warpsim {

constexpr unsigned kTagShift = 20;
constexpr unsigned kMaxTags = 4095;
constexpr unsigned kFrameShift = 32;  // a local address also names its frame
constexpr unsigned kMaxFrames = 1U << 15;

// A wgmma's descriptor keeps only an address's low 18 bits, so those must tell a kernel's shared
// arrays apart too. The dynamic one starts near 0, and the others lie from the top downwards.
constexpr std::uint64_t kSharedAddresses = 1U << 18;

constexpr std::uint64_t tagged(unsigned tag) { return std::uint64_t{tag} << kTagShift; }

// Rounds to the nearest tag, so that a negative index stays with its array.
constexpr unsigned tag_of(std::uint64_t address) {
  return static_cast<std::uint32_t>(address + (1U << (kTagShift - 1))) >> kTagShift;
}

// Generic addresses of these spaces lie in windows that no host pointer can reach.
constexpr unsigned kWindowShift = 48;
constexpr std::uint64_t kSharedWindow = std::uint64_t{0x101} << kWindowShift;
constexpr std::uint64_t kLocalWindow = std::uint64_t{0x102} << kWindowShift;
constexpr std::uint64_t kParamWindow = std::uint64_t{0x103} << kWindowShift;
constexpr std::uint64_t kFunctionWindow = std::uint64_t{0x104} << kWindowShift;

// What cvta adds. Global, constant and kernel parameter addresses are generic already.
constexpr std::uint64_t window_of(ptx::Space space) {
  if (space == ptx::Space::kShared) return kSharedWindow;
  return space == ptx::Space::kLocal ? kLocalWindow : 0;
}

constexpr ptx::Space space_of(std::uint64_t generic) {
  const std::uint64_t half = std::uint64_t{1} << (kWindowShift - 1);
  switch ((generic + half) >> kWindowShift << kWindowShift) {
    case kSharedWindow:
      return ptx::Space::kShared;
    case kLocalWindow:
      return ptx::Space::kLocal;
    case kParamWindow:
      return ptx::Space::kParam;
    default:
      return ptx::Space::kGlobal;
  }
}

constexpr std::uint64_t round_up(std::uint64_t value, std::uint64_t multiple) {
  return multiple == 0 ? value : (value + multiple - 1) / multiple * multiple;
}

}  // namespace warpsim
