// Floating-point min and max, which the formats share.
#pragma once

#include <cmath>

namespace warpsim::arithmetic {

// A NaN loses to a number, and -0 is less than +0.
template <bool kMaximum, class T>
T extreme(T a, T b) {
  const T a_sign = std::copysign(T{1}, a);
  const T by_sign = (a_sign > 0) == kMaximum ? a : b;
  const T by_value = (kMaximum ? a > b : a < b) ? a : b;
  const T ordered = a == b ? by_sign : by_value;
  return std::isnan(b) ? a : ordered;
}

}  // namespace warpsim::arithmetic
