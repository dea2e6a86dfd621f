// C = alpha op(A) op(B) + beta C, which is what each of cuBLAS's products comes to.
#pragma once

#include <vector>

#include "libraries/blas.h"

namespace warpsim {

// A matrix as a call describes it.
struct Operand {
  // Both take the shape of op(X), and fail if the leading dimension is too small.
  void check(const char* name, int rows, int columns) const;
  [[nodiscard]] Matrix stored(Memory& memory, const char* name, int rows, int columns) const;
  [[nodiscard]] bool transposed() const { return operation != CUBLAS_OP_N; }

  const void* data;
  cudaDataType type;
  int leading;
  cublasOperation_t operation = CUBLAS_OP_N;
};

struct Product {
  int m, n, k;
  Matrix a, b, c;
  bool transpose_a, transpose_b;
};

struct Factors {
  const void *alpha, *beta;
  cudaDataType type;  // of the sums too
};

// The dimensions alone, which cuBLAS checks even when there is nothing to compute.
void check_product(int m, int n, int k, const Operand& a, const Operand& b, const Operand& c);
Product product_of(Memory& memory, int m, int n, int k, const Operand& a, const Operand& b,
                   const Operand& c);
// With no beta, C is added to.
void submit_products(const Blas& blas, const std::vector<Product>& products,
                     const Factors& factors);
// C = alpha op(A) + beta op(B)
void submit_sum(const Blas& blas, int m, int n, const Operand& a, const Operand& b,
                const Operand& c, const Factors& factors);

}  // namespace warpsim
