// The arithmetic of a tensor core, on whole matrices.
#pragma once

#include <cstdint>

#include "decode/arithmetic/float_formats.h"
#include "machine/isa/matrix/fragment.h"

namespace warpsim::matrix {

struct Product {
  Shape shape;
  Element a, b, c, d;
  Rounding rounding;  // for fp64
  bool saturate;      // for integers
  bool exclusive;     // for single bits: .xor rather than .and
};

// Replaces C by A B + C.
void multiply_add(const Product& product, const Dense& a, const Dense& b, Dense& c);

}  // namespace warpsim::matrix
