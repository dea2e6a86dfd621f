// The mistakes that only a cluster allows: touching the shared memory of a block that may not be
// running, and misusing the cluster's barrier.
#pragma once

#include "machine/warp.h"
#include "observers/checks/race/ordering.h"

namespace warpsim {

// For a request to another block's shared memory.
void check_visit(const Request& request, const HappensBefore& order);
// Once the cluster has ended: each block must have waited for its visitors.
void check_departures(Cluster& cluster, const HappensBefore& order);

void check_cluster_arrival(Warp& warp, const Path& path);
[[noreturn]] void stop_at_cluster_barrier(Warp& warp, const Path& path);
[[noreturn]] void stop_too_many_mappings(Grid& grid);

}  // namespace warpsim
