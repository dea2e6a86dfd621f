// Irregular reads: a sparse matrix times a vector, and binary search.
#include "timed.cuh"

__global__ void thread_row(const int* starts, const int* columns, const float* values,
                           const float* x, float* y) {
  int row = blockIdx.x * blockDim.x + threadIdx.x;
  float sum = 0;
  for (int k = starts[row]; k < starts[row + 1]; ++k) sum += values[k] * x[columns[k]];
  y[row] = sum;
}
__global__ void warp_row(const int* starts, const int* columns, const float* values, const float* x,
                         float* y) {
  int row = (blockIdx.x * blockDim.x + threadIdx.x) / 32, lane = threadIdx.x % 32;
  float sum = 0;
  for (int k = starts[row] + lane; k < starts[row + 1]; k += 32) sum += values[k] * x[columns[k]];
  for (int d = 16; d > 0; d /= 2) sum += __shfl_down_sync(~0u, sum, d);
  if (lane == 0) y[row] = sum;
}
__global__ void ellpack(const int* columns, const float* values, const float* x, float* y, int rows,
                        int width) {
  int row = blockIdx.x * blockDim.x + threadIdx.x;
  float sum = 0;
  for (int k = 0; k < width; ++k) sum += values[k * rows + row] * x[columns[k * rows + row]];
  y[row] = sum;
}
__global__ void search(const int* sorted, int size, const int* keys, int* found) {
  int i = blockIdx.x * blockDim.x + threadIdx.x, key = keys[i] % size, low = 0, high = size;
  while (low < high) {
    int middle = (low + high) / 2;
    if (sorted[middle] < key)
      low = middle + 1;
    else
      high = middle;
  }
  found[i] = low;
}

int main() {
  const int rows = 1 << 18, width = 32, entries = rows * width;
  int* even = array<int>(rows + 1, [](int r) { return r * width; });
  // Of every 64 rows, one has 1,040 entries and the others have 16.
  int* skewed = array<int>(rows + 1, [](int r) { return r * 16 + r / 64 * 1024; });
  int* banded = array<int>(entries, [](int k) { return (k / width + k % width) % rows; });
  int* random = array<int>(entries, [](int k) { return mix(k) % rows; });
  float *values = floats(entries), *x = floats(rows), *y = zeros<float>(rows);
  timed("banded by thread", [&] { thread_row<<<rows / 256, 256>>>(even, banded, values, x, y); });
  timed("banded by warp", [&] { warp_row<<<rows / 8, 256>>>(even, banded, values, x, y); });
  timed("skewed by thread", [&] { thread_row<<<rows / 256, 256>>>(skewed, random, values, x, y); });
  timed("skewed by warp", [&] { warp_row<<<rows / 8, 256>>>(skewed, random, values, x, y); });
  timed("random ellpack", [&] { ellpack<<<rows / 128, 128>>>(random, values, x, y, rows, width); });

  const int size = 1 << 24, queries = 1 << 21;
  int* sorted = array<int>(size, [](int i) { return i; });
  int *keys = array<int>(queries, [](int i) { return mix(i) / 2; }), *found = zeros<int>(queries);
  timed("search 16 KB", [&] { search<<<queries / 256, 256>>>(sorted, 1 << 12, keys, found); });
  timed("search 64 MB", [&] { search<<<queries / 256, 256>>>(sorted, size, keys, found); });
  timed("search keys in order",
        [&] { search<<<queries / 256, 256>>>(sorted, size, sorted, found); });
}
