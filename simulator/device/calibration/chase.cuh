// The latency of global memory, from pointers that each lead to the next 128-byte line to load.
#pragma once

#include "harness.cuh"

// A cycle through the first `lines` lines of the arena. Shuffled, they must be a power of two.
struct Trail {
  char* base;
  unsigned lines;
  bool shuffled;

  __device__ void** at(unsigned position) const {
    position %= lines;
    return reinterpret_cast<void**>(base +
                                    (shuffled ? scramble(position, lines - 1) : position) * kLine);
  }
};

static __global__ void link_trail(Trail trail) {
  for (unsigned i = thread_id(); i < trail.lines; i += thread_count())
    *trail.at(i) = trail.at(i + 1);
}

static Trail lay_trail(unsigned bytes, bool shuffled) {
  const Trail trail{arena(), bytes / kLine, shuffled};
  link_trail<<<sm_count(), kFullBlock>>>(trail);
  return trail;
}

// Each thread starts at its own share of the trail, and takes `warm_up` steps before it is timed.
static __global__ void follow_trail(Probe probe, Trail trail, int warm_up) {
  const auto follow = [&](void* pointer, int steps) {
#pragma unroll 16
    for (int i = 0; i < steps; ++i) asm volatile("ld.global.u64 %0, [%0];" : "+l"(pointer));
    probe.keep(reinterpret_cast<size_t>(pointer));
    return pointer;
  };
  void* pointer = follow(trail.at(trail.lines / thread_count() * thread_id()), warm_up);
  const long long started = probe.start();
  follow(pointer, probe.iterations);
  probe.stop(started);
}

// The mean cycles of a step.
static double chase_cycles(Trail trail, int blocks, int threads, int warm_up, int steps) {
  const Probe probe = make_probe(steps);
  check(cudaFuncSetAttribute(follow_trail, cudaFuncAttributePreferredSharedMemoryCarveout,
                             cudaSharedmemCarveoutMaxL1));
  follow_trail<<<blocks, threads>>>(probe, trail, warm_up);
  return read_cycles(probe, blocks);
}
