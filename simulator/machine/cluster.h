// What the blocks of a cluster share: each other's shared memory, and a barrier.
#pragma once

#include <cstdint>

#include "machine/warp.h"

namespace warpsim {

// mapa: the address of the same place in the block of that rank, generic if `address` is. It has a
// tag of its own, which stands for the variable and the rank together.
std::uint64_t map_to_rank(const Issuer& issuer, std::uint64_t address, unsigned rank);
// getctarank: the rank of the block that a shared address leads to.
unsigned rank_at(const Warp& warp, std::uint64_t address);

// barrier.cluster.arrive and barrier.cluster.wait.
void meet_cluster(Warp& warp, Path path);
// Ends the barrier's phase if every thread has arrived or exited, and returns whether it did. The
// scheduler asks only when the cluster's blocks can do no more, which is as late as a GPU may.
bool complete_cluster_barrier(Cluster& cluster);

}  // namespace warpsim
