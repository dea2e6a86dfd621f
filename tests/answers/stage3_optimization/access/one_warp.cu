// Wrong for step 1: the sums are right and the loads coalesced, but one warp does all the work.
#include "stage3_optimization/access/access.cuh"

__global__ void sum_every_row(const float* in, float* sums, int rows, int cols) {
  for (int row = 0; row < rows; ++row) {
    float sum = 0;
    for (int col = threadIdx.x; col < cols; col += 32) sum += in[row * cols + col];
    for (int gap = 16; gap > 0; gap /= 2) sum += __shfl_xor_sync(0xffffffff, sum, gap);
    if (threadIdx.x == 0) sums[row] = sum;
  }
}

void row_sums(const float* in, float* sums, int rows, int cols) {
  sum_every_row<<<1, 32>>>(in, sums, rows, cols);
  CUDA_CHECK(cudaGetLastError());
}

int main() { return run_row_sums(row_sums); }
