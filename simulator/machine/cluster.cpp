#include "machine/cluster.h"

#include <algorithm>
#include <utility>

#include "decode/windows.h"
#include "machine/meetings.h"
#include "machine/stops.h"

namespace warpsim {
namespace {

// Lets those lanes of a waiting path go on whose phase is complete.
void pass_cluster_wait(Warp& warp, Path path) {
  const LaneMask passing = path.lanes & warp.cluster_completed;
  warp.cluster_completed &= ~passing;
  if (passing != 0) {
    warp.grid->announce(event::ClusterDeparture{warp, passing});
    warp.paths.push_back({path.frame, path.pc + 1, passing});
  }
  path.lanes &= ~passing;
  path.state = Path::State::kAtClusterBarrier;
  if (path.lanes != 0) warp.paths.push_back(path);
}

}  // namespace

std::uint64_t map_to_rank(const Issuer& issuer, std::uint64_t address, unsigned rank) {
  Grid& grid = *issuer.warp.grid;
  const unsigned tag = tag_of(address);
  if (grid.linker.shared_variable(tag) == nullptr) return address;
  const unsigned mapped = grid.linker.mapped_tag(tag, std::min(rank, kMaxClusterBlocks));
  if (mapped > kMaxTags) stop_unsupported(issuer, "a program that maps so many shared variables");
  return address - tagged(tag) + tagged(mapped);
}

unsigned rank_at(const Warp& warp, std::uint64_t address) {
  const SharedVariable* variable = warp.grid->linker.shared_variable(tag_of(address));
  return variable != nullptr && variable->mapped_from != 0 ? variable->rank : warp.block->rank;
}

void meet_cluster(Warp& warp, Path path) {
  const Instruction& instruction = path.instruction();
  ++warp.waits;
  if ((instruction.mode & kBarrierArriveOnly) == 0) return pass_cluster_wait(warp, path);
  warp.grid->announce(event::ClusterArrival{warp, path});
  warp.cluster_arrived |= path.lanes;
  ++path.pc;
  warp.paths.push_back(path);
}

bool complete_cluster_barrier(Cluster& cluster) {
  bool anyone = false;
  for (const Block* block : cluster.blocks) {
    for (const Warp& warp : block->warps) {
      if ((warp.live & ~warp.cluster_arrived) != 0) return false;
      anyone = anyone || warp.live != 0;
    }
  }
  if (!anyone) return false;
  ++cluster.phase;
  cluster.blocks[0]->warps[0].grid->announce(event::ClusterRelease{cluster});
  for (Block* block : cluster.blocks) {
    for (Warp& warp : block->warps) {
      warp.cluster_completed = std::exchange(warp.cluster_arrived, 0);
      for (const Path& path : std::exchange(warp.paths, {})) {
        if (path.state == Path::State::kAtClusterBarrier) {
          pass_cluster_wait(warp, path);
        } else {
          warp.paths.push_back(path);
        }
      }
    }
  }
  return true;
}

}  // namespace warpsim
