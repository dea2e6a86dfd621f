// SGEMM, the single-precision matrix product: C = A B, where A is m x k, B is k x n and C is m x n,
// all row-major. It is stage 2's problem, with the same CPU baseline and main().
// The largest size that the check gives is m = 1,021, n = 1,544 and k = 520, and a thin C has up to
// 4,100 rows or columns.
#pragma once

#include <cstdio>
#include <cstdlib>

#include "stage2_memory/matmul/matmul.cuh"

// What each step defines. The three pointers are device memory, as cudaMalloc returns it.
void sgemm(const float* a, const float* b, float* c, int m, int n, int k);

// Steps 2 and 3 move four floats at a time, so every row must start on a multiple of 16 bytes.
inline void require_rows_of_quads(int n, int k) {
  if (n % 4 == 0 && k % 4 == 0) return;
  std::fprintf(stderr, "sgemm: n = %d and k = %d must both be multiples of 4\n", n, k);
  std::exit(EXIT_FAILURE);
}
