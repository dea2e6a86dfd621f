// Loops that never repeat themselves: those that cannot end in time, and honest long ones.
#include "cases.cuh"

CASE(counter_that_steps_over_its_bound, 1, 32) {
  for (size_t i = threadIdx.x; i != 1000; i += 32) data[i % 32] += 1;  // <- hang
}

CASE(counter_that_steps_over_zero, 1, 64) {
  for (unsigned i = zero + 1001; i > 0; i -= blockDim.x) __syncthreads();  // <- hang
}

CASE(counter_that_wraps_short_of_its_bound, 1, 1) {
  for (unsigned i = 0; i < ~0U - zero; i += 4) data[0] ^= i;  // <- hang
}

CASE(counters_that_pass_each_other, 1, 1) {
  for (size_t i = 0, j = zero + 1001; i != j; ++i, --j) data[i % 8] += j;  // <- hang
}

CASE(counter_that_runs_away, 1, 1) {
  for (size_t i = zero + 8; i > 4; ++i) data[i % 8] += 1;  // <- limit
}

CASE(search_for_what_is_not_there, 1, 1) {
  size_t tries = 0;
  while (in[tries % kWords] >= 0) ++tries;  // <- limit
  data[0] = tries;
}

CASE(missed_bound_with_another_way_out, 1, 1) {
  for (size_t i = 1; i != 1000 && in[i % 8] >= 0; i += 2) data[i % 8] += 1;  // <- limit
}

// These end, and so may use the whole limit.
CASE(bound_that_is_met_after_wrapping, 1, 32) {
  const unsigned step = 2654435761U + 2 * threadIdx.x + zero;
  unsigned trips = 0;
  for (unsigned i = 0; i != step * 200000; i += step) trips += in[1];
  assert(trips == 200000);
}

CASE(long_search_with_a_bound, 1, 1) {
  int i = zero + 300000;
  while (i >= -100000 && in[i & 7] >= 0) --i;
  assert(i == -100001);
}

CASE(long_queue_of_work, 1, 1) {
  while (atomicAdd(data, 1) < 400000) data[1] += 2;
}

CASE(far_bound_that_data_forestalls, 1, 1) {
  for (size_t i = 0; i < ~size_t{0} - zero; ++i) {
    if ((data[i % 2] += in[1]) == 150000) break;
  }
}
