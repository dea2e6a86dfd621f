// matrix/product.cpp describes the arithmetic. Each product is exact in fp32, and each term, cut
// off 25 bits below the largest exponent, is an integer under 2^27.
#include "machine/isa/hopper/quick_product.h"

#include <algorithm>
#include <array>

namespace warpsim::hopper {
namespace {

using matrix::Element;

constexpr unsigned kRows = 16;
constexpr unsigned kTermsPerInteger = 8;
// Within these powers of two, and their inverses, nothing overflows or loses a bit.
constexpr float kLargestFactor = 0x1p40F, kLargestSum = 0x1p80F;

struct Numbers {
  // Returns whether all are of ordinary size.
  bool assign(const matrix::Dense& bits, unsigned count, Element element, float largest) {
    const auto fill = [&](auto widen) {
      for (unsigned i = 0; i < count; ++i) values[i] = widen(static_cast<std::uint32_t>(bits[i]));
    };
    const std::uint32_t kept = element == Element::kTf32 ? 0xFFFFE000 : ~0U;
    if (element == Element::kF16) {
      fill([](std::uint32_t word) { return Half::widen(word); });
    } else if (element == Element::kBf16) {
      fill([](std::uint32_t word) { return Bfloat::widen(word); });
    } else {
      fill([&](std::uint32_t word) { return bit_cast<float>(word & kept); });
    }
    // The bits of positive floats are in the order of their values.
    const auto least_unit = bit_cast<std::int32_t>(element == Element::kF16 ? 0x1p-14F : 0.0F);
    const auto most = bit_cast<std::int32_t>(largest);
    const auto least = bit_cast<std::int32_t>(1 / largest);
    std::int32_t extreme = 0;
    for (unsigned i = 0; i < count; ++i) {
      const std::int32_t size = bit_cast<std::int32_t>(values[i]) & 0x7FFFFFFF;
      const std::int32_t nonzero = size != 0 ? -1 : 0;
      extreme |= nonzero & ((size - least) | (most - size));
      units[i] = bit_cast<float>(nonzero & std::max(size & 0x7F800000, least_unit));
    }
    return extreme >= 0;
  }

  std::array<float, std::size_t{kRows} * kQuickColumns> values, units;
};

template <class T>
using Row = std::array<T, kQuickColumns>;

void add_row(const Numbers& a, const Numbers& b, const Numbers& c, unsigned row, unsigned depth,
             std::uint64_t* result) {
  const unsigned first = row * kQuickColumns;
  Row<float> scales;
  for (unsigned j = 0; j < kQuickColumns; ++j) {
    scales[j] = std::max(c.units[first + j], 1 / kLargestSum);
  }
  for (unsigned k = 0; k < depth; ++k) {
    const float* units = &b.units[std::size_t{k} * kQuickColumns];
    for (unsigned j = 0; j < kQuickColumns; ++j) {
      const float unit = a.units[row * depth + k] * units[j];
      scales[j] = unit > scales[j] ? unit : scales[j];
    }
  }
  Row<double> totals;
  for (unsigned j = 0; j < kQuickColumns; ++j) {
    scales[j] = 0x1p25F / scales[j];
    totals[j] = static_cast<std::int32_t>(c.values[first + j] * scales[j]);
  }
  for (unsigned part = 0; part < depth; part += kTermsPerInteger) {
    Row<std::int32_t> terms{};
    for (unsigned k = part; k < part + kTermsPerInteger; ++k) {
      const float* values = &b.values[std::size_t{k} * kQuickColumns];
      for (unsigned j = 0; j < kQuickColumns; ++j) {
        terms[j] += static_cast<std::int32_t>(a.values[row * depth + k] * values[j] * scales[j]);
      }
    }
    for (unsigned j = 0; j < kQuickColumns; ++j) totals[j] += terms[j];
  }
  constexpr std::uint64_t kBitsOfAFloat = ~std::uint64_t{0} << 29;
  for (unsigned j = 0; j < kQuickColumns; ++j) {
    const auto truncated = bit_cast<double>(bit_cast<std::uint64_t>(totals[j]) & kBitsOfAFloat);
    result[j] = bit_cast<std::uint32_t>(static_cast<float>(truncated) / scales[j]);
  }
}

}  // namespace

bool multiply_add_quickly(const matrix::Product& product, const matrix::Dense& a,
                          const matrix::Dense& b, matrix::Dense& c) {
  const auto [m, n, k] = product.shape;
  Numbers left;
  Numbers right;
  Numbers sums;
  if (m != kRows || n != kQuickColumns || product.d != Element::kF32 ||
      !left.assign(a, m * k, product.a, kLargestFactor) ||
      !right.assign(b, k * n, product.b, kLargestFactor) ||
      !sums.assign(c, m * n, product.c, kLargestSum)) {
    return false;
  }
  for (unsigned row = 0; row < kRows; ++row) {
    add_row(left, right, sums, row, k, &c[std::size_t{row} * kQuickColumns]);
  }
  return true;
}

}  // namespace warpsim::hopper
