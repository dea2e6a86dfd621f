// What the 128 bytes of a CUtensorMap hold. The layout is the simulator's own: CUDA's is opaque.
#pragma once

#include <array>
#include <cstdint>

namespace warpsim {

struct TensorMap {
  static constexpr unsigned kBytes = 128, kAlignment = 64;
  static constexpr unsigned kMaxRank = 5;
  static constexpr std::uint32_t kSignature = 0x70614D54;

  template <class T>
  using ByAxis = std::array<T, kMaxRank>;  // the first axis is the contiguous one

  std::uint64_t address = 0;
  ByAxis<std::uint64_t> sizes{};    // in elements
  ByAxis<std::uint64_t> strides{};  // in bytes; the first is the size of an element
  std::uint32_t signature = kSignature;
  ByAxis<std::uint16_t> box{};
  std::uint16_t fill = 0;  // repeated, for elements outside the tensor
  ByAxis<std::uint8_t> steps{};
  std::uint8_t rank = 0;
  std::uint8_t swizzle_bytes = 0;  // 0, 32, 64 or 128
  bool rounds_to_tf32 = false;
};

static_assert(sizeof(TensorMap) <= TensorMap::kBytes);

}  // namespace warpsim
