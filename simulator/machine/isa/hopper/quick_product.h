// A short cut to matrix::multiply_add, for the large products of wgmma.
#pragma once

#include "machine/isa/matrix/product.h"

namespace warpsim::hopper {

constexpr unsigned kQuickColumns = 32;

// Gives the same bits, in fp32 vector code. It takes 16 rows, kQuickColumns columns and fp32 sums,
// and returns false, with C unchanged, for any other product or a number of extreme size.
bool multiply_add_quickly(const matrix::Product& product, const matrix::Dense& a,
                          const matrix::Dense& b, matrix::Dense& c);

}  // namespace warpsim::hopper
