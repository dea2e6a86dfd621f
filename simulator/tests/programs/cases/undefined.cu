// Values that nothing wrote: where they are a fault, and where they are not.
#include <mma.h>

#include <cstdio>
#include <cuda/std/utility>

#include "cases.cuh"

#pragma nv_diag_suppress used_before_set

CASE(output_never_cleared, 1, 32) {
  fresh[threadIdx.x] += 1;  // <- uninitialized
}

CASE(counter_never_cleared, 2, 32) {
  atomicAdd(fresh, 1);  // <- uninitialized
}

CASE(input_never_copied, 1, 32) {
  const int value = __ldg(&fresh[threadIdx.x]);  // <- uninitialized
  data[threadIdx.x] = 2 * value;
}

CASE(shared_bins_never_cleared, 1, 32) {
  __shared__ int bins[32];
  atomicAdd(&bins[in[threadIdx.x] % 4], 1);
  __syncthreads();
  data[threadIdx.x] = bins[threadIdx.x];  // <- uninitialized
}

CASE(sum_never_cleared, 1, 32) {
  int sum;
  for (int i = 0; i < zero + 8; ++i) sum += in[i];  // <- uninitialized
  data[threadIdx.x] = sum;
}

CASE(unrolled_float_sum_never_cleared, 1, 32) {
  float sum;
  for (int i = 0; i < 4; ++i) sum += 0.5F * in[threadIdx.x + i];  // <- uninitialized
  data[threadIdx.x] = sum;
}

CASE(nan_that_is_meant, 1, 32) {
  const float value = threadIdx.x < zero + 16 ? in[threadIdx.x] : NAN;
  data[threadIdx.x] = __float_as_int(2 * value + in[1]);
}

CASE(nan_that_is_added, 1, 32) {
  float sum = NAN;
  for (int i = 0; i < 4; ++i) sum += 0.5F * in[threadIdx.x + i];
  data[threadIdx.x] = __float_as_int(sum) ^ __float_as_int(in[0] + nanf(""));
}

// Each of these branches on its argument, and some index tables with it.
__device__ __forceinline__ float churn(int value) {
  const float single = sinf(value) + fmodf(value, 0.3F) + powf(value, 1.5F) + atan2f(value, 2);
  const long long wide = (1LL << 40) / (value | 1LL << 33) + 77 % (value + 5LL);
  return single + cos(1e12 * value + 1e9) + pow(value, 1.5) + wide;
}

CASE(through_maths_and_dropped, 1, 32) {
  if (threadIdx.x < 16) fresh[threadIdx.x] = 1000000 * threadIdx.x;
  __shared__ float tile[32];
  tile[threadIdx.x] = churn(fresh[threadIdx.x]);
  __syncthreads();
  if (threadIdx.x >= 16) data[threadIdx.x] = tile[31 - threadIdx.x];
}

CASE(through_maths_and_kept, 1, 32) {
  const int angle = fresh[threadIdx.x];          // <- uninitialized
  const int dividend = fresh[threadIdx.x + 32];  // <- uninitialized
  data[threadIdx.x] = 100 * sinf(angle);
  data[threadIdx.x + 32] = dividend / (zero + 3LL);
}

CASE(chooses_a_value_that_is_kept, 1, 32) {
  int value = in[threadIdx.x];
  if (fresh[threadIdx.x] == 12345) value = value / (zero + 3) % (zero + 7);  // <- uninitialized
  data[threadIdx.x] = value;
}

CASE(local_array_partly_filled, 1, 32) {
  int window[16];
  for (int i = 0; i < zero + 8; ++i) window[i] = in[i];
  data[threadIdx.x] = window[in[threadIdx.x] % 16];  // <- uninitialized
}

CASE(decides_a_branch, 1, 32) {
  if (fresh[threadIdx.x] == 0) atomicAdd(data, 1);  // <- uninitialized
}

CASE(forms_an_address, 1, 32) {
  const int index = fresh[threadIdx.x];  // <- uninitialized
  data[threadIdx.x] = in[index];
}

CASE(is_printed, 1, 1) {
  const int value = fresh[0];  // <- uninitialized
  printf("%d\n", value);
}

__device__ __noinline__ int doubled(int value) { return 2 * value; }

CASE(through_a_call_and_a_shuffle, 1, 32) {
  const int value = threadIdx.x == 9 ? fresh[0] : 0;  // <- uninitialized
  const int passed = __shfl_sync(kFullMask, doubled(value), 9);
  if (threadIdx.x == 0) data[0] = passed;
}

CASE(left_by_an_earlier_block, 2, 32) {
  __shared__ int tile[32];
  if (blockIdx.x == 0) tile[threadIdx.x] = 1;
  __syncthreads();
  data[global_index()] = tile[31 - threadIdx.x];  // <- uninitialized
}

CASE(partly_filled_tile_given_to_a_library, 1, 32) {
  __shared__ int tile[32];
  if (threadIdx.x < 20) tile[threadIdx.x] = 1;
  __syncthreads();
  data[threadIdx.x] = cuda::std::exchange(tile[threadIdx.x], 0);  // <- uninitialized
}

CASE(accumulator_never_filled, 1, 32) {
  using namespace nvcuda::wmma;
  fragment<matrix_a, 16, 16, 16, half, row_major> a;
  fragment<matrix_b, 16, 16, 16, half, row_major> b;
  fragment<accumulator, 16, 16, 16, float> c;
  load_matrix_sync(a, reinterpret_cast<half*>(data), 16);
  load_matrix_sync(b, reinterpret_cast<half*>(data), 16);
  for (int i = 0; i < zero + 2; ++i) mma_sync(c, a, b, c);  // <- uninitialized
  store_matrix_sync(reinterpret_cast<float*>(fresh), c, 16, mem_row_major);
}

CASE(loaded_and_dropped, 1, 64) {
  __shared__ int tile[64];
  if (threadIdx.x < 40) tile[threadIdx.x] = 1;
  __syncthreads();
  const int value = *static_cast<volatile int*>(&tile[63 - threadIdx.x]);
  data[threadIdx.x] = threadIdx.x >= 24 ? value : 0;
}

CASE(spare_lanes_of_a_reduction, 1, 32) {
  __shared__ int tile[32];
  if (threadIdx.x < 8) tile[threadIdx.x] = 1;
  __syncwarp();
  int sum = tile[threadIdx.x];
  for (int gap = 4; gap > 0; gap /= 2) sum += __shfl_down_sync(kFullMask, sum, gap);
  if (threadIdx.x == 0) assert(sum == 8);
}

CASE(assigned_where_it_is_used, 1, 64) {
  int value;
  if (in[threadIdx.x] < 40) value = in[threadIdx.x + 1];
  __syncthreads();
  if (threadIdx.x < 40) data[threadIdx.x] = value;
}

struct alignas(16) Padded {
  char tag;
  int count;
  short rest;
};

CASE(padding_of_a_struct, 1, 32) {
  __shared__ Padded tile[32];
  tile[threadIdx.x].tag = 1;
  tile[threadIdx.x].count = 2;
  tile[threadIdx.x].rest = 3;
  __syncthreads();
  reinterpret_cast<Padded*>(fresh)[threadIdx.x] = tile[31 - threadIdx.x];
}

CASE(padding_of_a_whole_word, 1, 32) {
  struct State {
    int count;
    double sum;
  };
  State* states = reinterpret_cast<State*>(fresh);
  states[threadIdx.x].count = 0;
  states[threadIdx.x].sum = 0;
  __syncthreads();
  State copy = states[31 - threadIdx.x];
  copy.count += in[threadIdx.x];
  states[32 + threadIdx.x] = copy;
}

CASE(bit_fields_in_fresh_memory, 1, 32) {
  struct Packed {
    unsigned kind : 3, count : 9;
  };
  Packed& own = reinterpret_cast<Packed*>(fresh)[threadIdx.x];
  own.kind = in[threadIdx.x];
  own.count = threadIdx.x;
}

CASE(low_bits_of_fresh_memory, 1, 32) {
  data[threadIdx.x] = fresh[threadIdx.x] & 0x3ff;  // <- uninitialized
}

CASE(exchanged_into_fresh_memory, 1, 32) {
  atomicExch(&fresh[threadIdx.x], 3);
  assert(fresh[threadIdx.x] == 3);
}
