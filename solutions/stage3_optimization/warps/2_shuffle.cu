// Warps, step 2: a sum with shuffles.
//
// A warp takes a row, and every lane needs the row's sum. Lanes can read each other's registers,
// so they need neither shared memory nor a barrier to find it.
#include "stage3_optimization/warps/warps.cuh"

constexpr int kRowsPerBlock = 8;

// The sum of `value` over the warp, in every lane. All 32 lanes must call it.
__device__ float warp_sum(float value) {
  // TODO: do this with shuffles, and without shared memory.
  // START WITH: __shared__ float values[kRowsPerBlock][kWarp];
  // START WITH: values[threadIdx.y][threadIdx.x] = value;
  // START WITH: __syncwarp();  // a barrier for this warp alone
  // START WITH: float sum = 0.0f;
  // START WITH: for (int lane = 0; lane < kWarp; ++lane) sum += values[threadIdx.y][lane];
  // START WITH: return sum;
  for (int distance = kWarp / 2; distance > 0; distance /= 2) {
    value += __shfl_xor_sync(0xffffffff, value, distance);
  }
  return value;
  // END
}

__global__ void normalize_kernel(const float* in, float* out, int rows, int cols) {
  int lane = threadIdx.x;
  int row = blockIdx.x * kRowsPerBlock + threadIdx.y;
  if (row >= rows) return;  // a whole warp leaves, or none of it

  float sum = 0.0f;
  for (int col = lane; col < cols; col += kWarp) sum += in[row * cols + col];
  float scale = 1.0f / warp_sum(sum);
  for (int col = lane; col < cols; col += kWarp) {
    out[row * cols + col] = scale * in[row * cols + col];
  }
}

void normalize_rows(const float* in, float* out, int rows, int cols) {
  dim3 block(kWarp, kRowsPerBlock);
  normalize_kernel<<<ceil_div(rows, kRowsPerBlock), block>>>(in, out, rows, cols);
  CUDA_CHECK(cudaGetLastError());
}

int main() { return run_normalize(normalize_rows); }
