// Right ways to share memory, which a race check could mistake.
#include <cuda/atomic>
#include <cuda/barrier>

#include "cases.cuh"

CASE(all_store_one_value_and_read_it, 2, 96) {
  __shared__ int limit;
  limit = in[5];
  data[0] = 1;
  assert(*static_cast<volatile int*>(&limit) == 5);
}

CASE(neighbouring_bytes, 2, 64) {
  auto* bytes = reinterpret_cast<unsigned char*>(data);
  bytes[global_index()] += global_index();
  assert(bytes[global_index()] == global_index());
}

CASE(words_and_then_bytes, 1, 64) {
  __shared__ int4 tile[64];
  tile[threadIdx.x] = make_int4(1, 2, 3, 4);
  assert(reinterpret_cast<char*>(&tile[threadIdx.x])[zero + 4] == 2);
}

CASE(half_warps, 1, 32) {
  __shared__ int tile[32];
  tile[threadIdx.x] = threadIdx.x;
  __syncwarp(threadIdx.x < 16 ? 0x0000ffff : 0xffff0000);
  assert(tile[threadIdx.x ^ 1] == (threadIdx.x ^ 1));
}

CASE(warp_barrier_in_both_branches, 1, 32) {
  __shared__ int tile[32];
  if (threadIdx.x % 2 == 0) {
    tile[threadIdx.x] = in[1];
    __syncwarp();
  } else {
    tile[threadIdx.x] = 2;
    __syncwarp();
  }
  assert(tile[threadIdx.x ^ 1] == 2 - threadIdx.x % 2);
}

CASE(global_memory_across_a_barrier, 2, 64) {
  data[global_index()] = global_index();
  __syncthreads();
  assert(data[global_index() ^ 63] == (global_index() ^ 63));
}

CASE(lock_in_a_warp, 3, 64) {
  while (atomicCAS(data, 0, 1) != 0) {
  }
  __threadfence();
  fresh[data[1]++] = 1;
  __threadfence();
  atomicExch(data, 0);
}

CASE(lock_in_shared_memory, 2, 64) {
  __shared__ int lock, count;
  if (threadIdx.x == 0) lock = count = 0;
  __syncthreads();
  for (bool done = false; !done;) {
    if (atomicExch(&lock, 1) == 0) {
      __threadfence_block();
      ++count;
      __threadfence_block();
      atomicExch(&lock, 0);
      done = true;
    }
  }
  __syncthreads();
  assert(count == 64);
}

CASE(ticket_lock, 4, 32) {
  if (threadIdx.x != 0) return;
  const int ticket = atomicAdd(data, 1);
  while (atomicAdd(data + 1, 0) != ticket) {
  }
  __threadfence();
  assert(data[2]++ == ticket);
  __threadfence();
  atomicAdd(data + 1, 1);
}

CASE(flag_from_a_later_block, 2, 32) {
  volatile int* flag = data;
  if (blockIdx.x == 1) {
    fresh[threadIdx.x] = 7;
    __syncthreads();
    if (threadIdx.x == 0) {
      __threadfence();
      *flag = 1;
    }
  } else {
    while (threadIdx.x == 0 && *flag == 0) {
    }
    if (threadIdx.x == 0) __threadfence();
    __syncthreads();
    assert(fresh[31 - threadIdx.x] == 7);
  }
}

CASE(wait_that_counts_its_tries, 2, 1) {
  if (blockIdx.x == 1) atomicExch(data, 1);
  int tries = 0;
  while (atomicAdd(data, 0) == 0 && ++tries < 1 << 30) {
  }
  assert(tries < 1 << 30);
}

CASE(chain_of_blocks, 40, 32) {
  volatile int* ready = data;
  const int block = blockIdx.x;
  while (block > 0 && ready[block - 1] == 0) {
  }
  __threadfence();
  const int first = block > 0 ? fresh[threadIdx.x] : 1;
  fresh[block * 32 + threadIdx.x] = first;
  __threadfence();
  __syncwarp();
  if (threadIdx.x == 0) ready[block] = 1;
  assert(first == 1);
}

CASE(last_block_resets_the_counter, 100, 64) {
  __shared__ bool last;
  fresh[global_index()] = 1;
  __threadfence();
  __syncthreads();
  if (threadIdx.x == 0) last = atomicAdd(data, 1) == gridDim.x - 1;
  __syncthreads();
  if (!last) return;
  __threadfence();
  int sum = 0;
  for (int i = threadIdx.x; i < 6400; i += 64) sum += fresh[i];
  assert(sum == 100);
  if (threadIdx.x == 0) data[0] = 0;
}

// The last block's sum in the CUDA C++ Programming Guide has volatile data, and no second fence.
CASE(last_block_reads_through_volatile, 8, 32) {
  __shared__ bool last;
  volatile int* parts = fresh;
  if (threadIdx.x == 0) {
    parts[blockIdx.x] = 1 + blockIdx.x;
    __threadfence();
    last = atomicAdd(data, 1) == gridDim.x - 1;
  }
  __syncthreads();
  if (!last) return;
  const int sum = __reduce_add_sync(kFullMask, threadIdx.x < 8 ? parts[threadIdx.x] : 0);
  __syncthreads();
  if (threadIdx.x == 0) {
    parts[0] = sum;
    data[0] = 0;
  }
}

CASE(lock_released_through_volatile, 3, 2) {
  while (atomicCAS(data, 0, 1) != 0) {
  }
  __threadfence();
  ++data[1];
  __threadfence();
  *static_cast<volatile int*>(data) = 0;
}

CASE(turns_through_compare_and_swap, 3, 1) {
  while (atomicCAS(data, 2 * blockIdx.x, 2 * blockIdx.x + 1) != 2 * blockIdx.x) {
  }
  if (blockIdx.x > 0) __threadfence();
  assert(data[1]++ == blockIdx.x);
  __threadfence();
  atomicAdd(data, 1);
}

CASE(turns_through_one_volatile_flag, 4, 1) {
  volatile int* turn = data;
  while (*turn != blockIdx.x) {
  }
  *turn = blockIdx.x + 1;
}

CASE(all_store_one_value_through_volatile, 4, 64) {
  *static_cast<volatile int*>(data) = 1;
  if (threadIdx.x == 40) atomicExch(data, 1);
}

CASE(count_seen_by_another_thread, 6, 1) {
  if (blockIdx.x < 4) {
    atomicAdd(data, 1);
    return;
  }
  const bool relays = blockIdx.x == 4;
  while (atomicAdd(relays ? data : data + 1, 0) != 4) {
  }
  __threadfence();
  if (relays) {
    atomicExch(data + 1, 4);
  } else {
    assert(data[0] == 4);
  }
}

CASE(fences_across_named_barriers, 2, 96) {
  if (threadIdx.x >= 64) return;
  if (blockIdx.x == 1) {
    fresh[threadIdx.x] = 3;
    __threadfence();
    asm volatile("bar.sync 1, 64;" ::: "memory");
    if (threadIdx.x == 0) atomicExch(data, 1);
  } else {
    while (threadIdx.x == 0 && atomicAdd(data, 0) == 0) {
    }
    asm volatile("bar.sync 1, 64;" ::: "memory");
    __threadfence();
    assert(fresh[63 - threadIdx.x] == 3);
  }
}

CASE(read_only_half_of_a_buffer, 2, 32) {
  data[64 + global_index()] = __ldg(&data[global_index()]) + 1;
}

CASE(home_made_grid_barrier, 4, 64) {
  for (int round = 1; round <= 3; ++round) {
    fresh[round * 256 + global_index()] = round;
    __syncthreads();
    if (threadIdx.x == 0) {
      __threadfence();
      atomicAdd(data, 1);
      while (*static_cast<volatile int*>(data) < round * 4) {
      }
      __threadfence();
    }
    __syncthreads();
    assert(fresh[round * 256 + 255 - global_index()] == round);
  }
}

CASE(compare_and_swap_loop, 4, 64) {
  int old = *data;
  for (int assumed = ~old; assumed != old;) {
    assumed = old;
    old = atomicCAS(data, assumed, max(assumed, global_index()));
  }
}

CASE(look_before_an_atomic, 4, 64) {
  if (global_index() > *data) atomicMax(data, global_index());
}

CASE(look_before_an_atomic_on_a_member, 4, 64) {
  int2& slot = reinterpret_cast<int2*>(data)[in[threadIdx.x] % 8];
  if (slot.y == 0) atomicCAS(&slot.y, 0, global_index() + 1);
}

CASE(look_before_an_atomic_in_shared_memory, 1, 64) {
  __shared__ int owners[4];
  if (threadIdx.x < 4) owners[threadIdx.x] = 0;
  __syncthreads();
  if (owners[1] == 0) atomicCAS(&owners[1], 0, threadIdx.x + 1);
}

CASE(producers_arrive_and_exit, 1, 128) {
  __shared__ int handed[64];
  if (threadIdx.x < 64) {
    handed[threadIdx.x] = in[threadIdx.x];
    asm volatile("bar.arrive 1, 128;" ::: "memory");
  } else {
    asm volatile("bar.sync 1, 128;" ::: "memory");
    assert(handed[threadIdx.x - 64] == threadIdx.x - 64);
  }
}

CASE(search_that_stops_early, 8, 64) {
  volatile int* found = data;
  if (*found != 0) return;
  if (in[global_index()] == 70) *found = 1;
}

CASE(acquire_and_release, 2, 1) {
  cuda::atomic_ref<int, cuda::thread_scope_device> flag(data[0]);
  if (blockIdx.x == 1) {
    fresh[0] = 5;
    flag.store(1, cuda::memory_order_release);
  } else {
    while (flag.load(cuda::memory_order_acquire) == 0) {
    }
    assert(fresh[0] == 5);
  }
}

CASE(producer_and_consumer_warps, 1, 64) {
  __shared__ int tile[32];
  for (int round = 0; round < 3; ++round) {
    if (threadIdx.x < 32) {
      if (round > 0) asm volatile("bar.sync 2, 64;" ::: "memory");
      tile[threadIdx.x] = round;
      asm volatile("bar.arrive 1, 64;" ::: "memory");
    } else {
      asm volatile("bar.sync 1, 64;" ::: "memory");
      assert(tile[63 - threadIdx.x] == round);
      if (round < 2) asm volatile("bar.arrive 2, 64;" ::: "memory");
    }
  }
}

#pragma nv_diag_suppress static_var_with_dynamic_init
CASE(barrier_in_shared_memory, 2, 64) {
  __shared__ cuda::barrier<cuda::thread_scope_block> barrier;
  __shared__ int tile[64];
  if (threadIdx.x == 0) init(&barrier, 64);
  __syncthreads();
  for (int round = 0; round < 3; ++round) {
    cuda::memcpy_async(&tile[threadIdx.x], &in[round + threadIdx.x], sizeof(int), barrier);
    barrier.arrive_and_wait();
    assert(tile[63 - threadIdx.x] == round + 63 - threadIdx.x);
    barrier.arrive_and_wait();
  }
}
