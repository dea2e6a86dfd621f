// The mistakes that only a cluster allows: touching the shared memory of a block that may not be
// running, and misusing the cluster's barrier.
#pragma once

#include "observers/checks/race/ordering.h"
#include "observers/checks/watch.h"

namespace warpsim {

// For a request to another block's shared memory.
void check_visit(Watch& watch, const Request& request, const HappensBefore& order);
// Once the cluster has ended: the block must have waited for its visitors.
void check_departure(Watch& watch, const Block& owner, const HappensBefore& order);

void check_cluster_arrival(Watch& watch, const Warp& warp, const Path& path);
void report_wait_at_cluster_barrier(Watch& watch, const Warp& warp, const Path& path);

}  // namespace warpsim
