// Addresses that leave their array, or never had one.
#include <mma.h>

#include "cases.cuh"

CASE(before_the_start, 1, 32) {
  data[threadIdx.x] = in[static_cast<int>(threadIdx.x) - 1];  // <- out-of-bounds
}

CASE(unsigned_index_below_zero, 1, 32) {
  data[threadIdx.x] = in[threadIdx.x - 1];  // <- out-of-bounds
}

CASE(far_past_the_end, 1, 32) {
  data[(zero + threadIdx.x) << 22] = 1;  // <- out-of-bounds
}

CASE(vector_across_the_end, 1, 1) {
  __shared__ __align__(16) int six[6];
  reinterpret_cast<int4*>(six)[zero + 1] = make_int4(1, 2, 3, 4);  // <- out-of-bounds
  __syncthreads();
  if (zero != 0) data[0] = six[zero];
}

CASE(into_the_next_shared_array, 1, 64) {
  __shared__ int first[32], second[32];
  second[threadIdx.x % 32] = 0;
  first[threadIdx.x] = 1;  // <- out-of-bounds
  __syncthreads();
  data[threadIdx.x] = first[threadIdx.x % 32] + second[threadIdx.x % 32];
}

CASE(before_a_shared_array, 1, 32) {
  __shared__ int tile[32];
  tile[threadIdx.x] = 1;
  __syncthreads();
  data[threadIdx.x] = tile[threadIdx.x - 1];  // <- out-of-bounds
}

__constant__ int weights[5], more_weights[5];

CASE(past_constant_memory, 1, 8) {
  data[threadIdx.x] = weights[threadIdx.x] + more_weights[zero];  // <- out-of-bounds
}

__device__ int table[10];

CASE(past_a_device_variable, 1, 11) {
  table[threadIdx.x] = 1;  // <- out-of-bounds
}

CASE(past_the_heap, 1, 1) {
  volatile int* words = new int[4];
  words[zero + 4] = 1;  // <- out-of-bounds
  delete[] words;
}

CASE(heap_after_free, 1, 1) {
  int* volatile words = new int[4];
  delete[] words;
  words[0] = 1;  // <- invalid-pointer
}

CASE(null_pointer, 1, 32) {
  int* nowhere = reinterpret_cast<int*>(static_cast<long>(zero));
  nowhere[threadIdx.x + zero] = 1;  // <- invalid-pointer
}

CASE(double_on_an_odd_word, 1, 1) {
  __shared__ double pool[4];
  auto* odd = reinterpret_cast<volatile double*>(reinterpret_cast<int*>(pool) + zero + 1);
  *odd = 1;  // <- misaligned
}

CASE(atomic_on_an_odd_byte, 1, 1) {
  atomicAdd(reinterpret_cast<int*>(reinterpret_cast<char*>(data) + 1), 1);  // <- misaligned
}

__device__ __noinline__ int sum_of(const int* words, int count) {
  return count == 0 ? 0 : words[0] + sum_of(words + 1, count - 1);
}

CASE(one_pointer_into_every_space, 1, 32) {
  __shared__ int tile[32];
  tile[threadIdx.x] = threadIdx.x;
  const int own[4] = {zero, 1, 2, 3};
  __syncthreads();
  const int* choices[] = {in, tile, own};
  assert(sum_of(choices[threadIdx.x % 3], 4) == 6);
}

CASE(fragment_from_a_local_array, 1, 32) {
  using namespace nvcuda::wmma;
  alignas(32) float own[256];
  for (float& each : own) each = in[threadIdx.x];
  fragment<accumulator, 16, 16, 16, float> sums;
  load_matrix_sync(sums, own, 16, mem_row_major);  // <- invalid-pointer
  data[threadIdx.x] = sums.x[0];
}

CASE(fragment_through_a_pointer_to_a_local_array, 1, 32) {
  using namespace nvcuda::wmma;
  alignas(32) float own[256];
  float* volatile to = own;
  fragment<accumulator, 16, 16, 16, float> sums;
  fill_fragment(sums, 1);
  store_matrix_sync(to, sums, 16, mem_row_major);  // <- invalid-pointer
}

__device__ __noinline__ void store_ones(float* to);

CASE(fragment_through_a_call, 1, 32) {
  alignas(32) float own[256];
  __shared__ alignas(32) float tile[256];
  store_ones(zero != 0 ? tile : own);
}

__device__ __noinline__ void store_ones(float* to) {
  using namespace nvcuda::wmma;
  fragment<accumulator, 16, 16, 16, float> sums;
  fill_fragment(sums, 1);
  store_matrix_sync(to, sums, 16, mem_row_major);  // <- invalid-pointer
}

CASE(trap_ahead_of_a_fragment, 1, 32) {
  using namespace nvcuda::wmma;
  __shared__ alignas(32) float tile[256];
  if (zero == 0) __trap();  // <- trap
  fragment<accumulator, 16, 16, 16, float> sums;
  load_matrix_sync(sums, tile, 16, mem_row_major);
}

__global__ void keep_two_arrays(const int* in, int* data);

HOST_CASE(two_dynamic_arrays) { keep_two_arrays<<<2, 32, 256>>>(in, data); }

__global__ void keep_two_arrays(const int* in, int* data) {
  extern __shared__ int keys[];
  extern __shared__ float shares[];
  keys[threadIdx.x] = in[threadIdx.x];
  shares[threadIdx.x] = 0.5F;  // <- misuse
  __syncthreads();
  data[global_index()] = keys[31 - threadIdx.x] * shares[31 - threadIdx.x];  // <- misuse
}

__global__ void carve_two_arrays(const int* in);
__global__ void use_two_arrays_in_turn(const int* in);
__global__ void view_one_array_twice(const int* in);

HOST_CASE(dynamic_arrays_known_to_be_one) {
  carve_two_arrays<<<2, 32, 256>>>(in);
  use_two_arrays_in_turn<<<2, 32, 256>>>(in);
  view_one_array_twice<<<2, 32, 256>>>(in);
}

__global__ void carve_two_arrays(const int* in) {
  extern __shared__ int keys[];
  extern __shared__ float shares[];
  keys[threadIdx.x] = in[threadIdx.x];
  shares[32 + threadIdx.x] = 0.5F;
  __syncthreads();
  assert(keys[2] * shares[63 - threadIdx.x] == 1);
}

__global__ void use_two_arrays_in_turn(const int* in) {
  extern __shared__ int keys[];
  extern __shared__ float shares[];
  for (int round = 0; round < 2; ++round) {
    keys[threadIdx.x] = in[threadIdx.x];
    __syncthreads();
    const int key = keys[31 - threadIdx.x];
    __syncthreads();
    shares[threadIdx.x] = key;
    __syncthreads();
    assert(shares[31 - threadIdx.x] == threadIdx.x);
    __syncthreads();
  }
}

__global__ void view_one_array_twice(const int* in) {
  extern __shared__ int keys[];
  extern __shared__ float shares[];
  keys[threadIdx.x] = 0;
  __syncthreads();
  atomicAdd(&shares[threadIdx.x / 2], in[1]);
  __syncthreads();
  assert(keys[threadIdx.x / 2] == __float_as_int(2));
}
