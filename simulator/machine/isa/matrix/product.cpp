#include "machine/isa/matrix/product.h"

#include <algorithm>
#include <cmath>
#include <limits>

namespace warpsim::matrix {
namespace {

using ptx::Type;

// The ISA leaves the order and rounding of a sum open. This is what an H100 does: it adds a block
// of exact products and the accumulator at once, each cut off 25 bits below the largest exponent
// among them. A product's exponent is that of its factors, summed. An fp32 result is truncated.
constexpr double kKeptBelowLargest = 0x1p25;
constexpr double kLeastUnit = 0x1p-133;
constexpr unsigned kColumnsAtOnce = 8;
constexpr unsigned kMaxFactorElements = 512;

Type float_type(Element element) {
  constexpr std::array<Type, 4> kTypes = {Type::kF16, Type::kBf16, Type::kTf32, Type::kF32};
  return kTypes[static_cast<unsigned>(element)];
}

// Two to the power of the number's exponent field; 0 for a zero.
double unit_of(double value, Element element) {
  const auto power = bit_cast<double>(bit_cast<std::uint64_t>(value) & 0x7FF0000000000000);
  const double least = element == Element::kF16 ? 0x1p-14 : 0x1p-126;
  return value == 0 ? 0 : std::clamp(power, least, 0x1p127);
}

struct Factor {
  Factor(const Dense& bits, unsigned count, Element element) {
    for (unsigned i = 0; i < count; ++i) {
      values[i] = decode_float_bits(float_type(element), bits[i]);
      units[i] = unit_of(values[i], element);
    }
  }

  std::array<double, kMaxFactorElements> values, units;
};

using Sums = std::array<double, kColumnsAtOnce>;

// Adds `depth` products to each sum: from a row of A at `a_at`, and the columns of B at `b_at`.
void add_block(const Factor& a, unsigned a_at, const Factor& b, unsigned b_at, unsigned b_stride,
               unsigned depth, Element accumulator, Sums& sums) {
  Sums scales;
  for (unsigned j = 0; j < kColumnsAtOnce; ++j) {
    scales[j] = std::max(unit_of(sums[j], accumulator), kLeastUnit);
  }
  for (unsigned k = 0; k < depth; ++k) {
    const double* units = &b.units[b_at + k * b_stride];
    for (unsigned j = 0; j < kColumnsAtOnce; ++j) {
      const double unit = a.units[a_at + k] * units[j];
      scales[j] = unit > scales[j] ? unit : scales[j];
    }
  }
  Sums totals;
  for (unsigned j = 0; j < kColumnsAtOnce; ++j) {
    scales[j] = kKeptBelowLargest / scales[j];
    totals[j] = 0.0 + std::trunc(sums[j] * scales[j]);
  }
  for (unsigned k = 0; k < depth; ++k) {
    const double* values = &b.values[b_at + k * b_stride];
    for (unsigned j = 0; j < kColumnsAtOnce; ++j) {
      totals[j] += std::trunc(a.values[a_at + k] * values[j] * scales[j]);
    }
  }
  for (unsigned j = 0; j < kColumnsAtOnce; ++j) sums[j] = totals[j] / scales[j];
}

// A sum that rounds to zero loses its sign.
std::uint64_t round_sum(double sum, Element accumulator, Element result) {
  const std::uint64_t single = encode_float(
      Type::kF32, sum, std::fabs(sum) < 0x1p128 ? Rounding::kZero : Rounding::kNearest);
  if (result != Element::kF16) return single == 0x80000000 ? 0 : single;
  if (accumulator == Element::kF32) {
    return encode_float(Type::kF16, decode_float_bits(Type::kF32, single), Rounding::kNearest);
  }
  const std::uint64_t half = encode_float(Type::kF16, sum, Rounding::kNearest);
  return half == 0x8000 ? 0 : half;
}

void multiply_floats(const Product& product, const Dense& a_bits, const Dense& b_bits, Dense& c) {
  const auto [m, n, k] = product.shape;
  const Factor a(a_bits, m * k, product.a);
  const Factor b(b_bits, k * n, product.b);
  // wmma's one shape for tf32 takes two steps.
  const unsigned depth = product.a == Element::kTf32 && n == 16 ? k / 2 : k;
  for (unsigned first = 0; first < k; first += depth) {
    const Element accumulator = first == 0 ? product.c : product.d;
    for (unsigned at = 0; at < unsigned{m} * n; at += kColumnsAtOnce) {
      Sums sums;
      for (unsigned j = 0; j < kColumnsAtOnce; ++j) {
        sums[j] = decode_float_bits(float_type(accumulator), c[at + j]);
      }
      add_block(a, at / n * k + first, b, first * n + at % n, n, depth, accumulator, sums);
      for (unsigned j = 0; j < kColumnsAtOnce; ++j)
        c[at + j] = round_sum(sums[j], accumulator, product.d);
    }
  }
}

// c = step(c, a, b), along k in order.
template <class Step>
void fold(Shape shape, const Dense& a, const Dense& b, Dense& c, Step step) {
  for (unsigned i = 0; i < shape.m; ++i) {
    for (unsigned k = 0; k < shape.k; ++k) {
      for (unsigned j = 0; j < shape.n; ++j) {
        c[i * shape.n + j] = step(c[i * shape.n + j], a[i * shape.k + k], b[k * shape.n + j]);
      }
    }
  }
}

void multiply_doubles(const Product& product, const Dense& a, const Dense& b, Dense& c) {
  const RoundingScope scope(product.rounding);
  fold(product.shape, a, b, c, [](std::uint64_t sum, std::uint64_t x, std::uint64_t y) {
    return bit_cast<std::uint64_t>(
        std::fma(bit_cast<double>(x), bit_cast<double>(y), bit_cast<double>(sum)));
  });
}

// The sign bit of a signed type, else 0.
std::uint64_t sign_of(Element element) {
  const bool is_signed = element == Element::kS8 || element == Element::kS4;
  return is_signed ? std::uint64_t{1} << (bits_of(element) - 1) : 0;
}

void multiply_integers(const Product& product, const Dense& a, const Dense& b, Dense& c) {
  using Limits = std::numeric_limits<std::int32_t>;
  const std::uint64_t a_sign = sign_of(product.a);
  const std::uint64_t b_sign = sign_of(product.b);
  const unsigned count = product.shape.m * product.shape.n;
  Dense sums;
  std::fill_n(sums.begin(), count, 0);
  fold(product.shape, a, b, sums, [&](std::uint64_t sum, std::uint64_t x, std::uint64_t y) {
    if (product.a != Element::kB1) return sum + ((x ^ a_sign) - a_sign) * ((y ^ b_sign) - b_sign);
    return sum + __builtin_popcountll(product.exclusive ? x ^ y : x & y);
  });
  for (unsigned i = 0; i < count; ++i) {
    std::int64_t total = static_cast<std::int64_t>(sums[i]) + static_cast<std::int32_t>(c[i]);
    if (product.saturate) total = std::clamp<std::int64_t>(total, Limits::min(), Limits::max());
    c[i] = static_cast<std::uint32_t>(total);
  }
}

}  // namespace

void multiply_add(const Product& product, const Dense& a, const Dense& b, Dense& c) {
  if (product.a == Element::kF64) return multiply_doubles(product, a, b, c);
  if (is_float(product.a)) return multiply_floats(product, a, b, c);
  multiply_integers(product, a, b, c);
}

}  // namespace warpsim::matrix
