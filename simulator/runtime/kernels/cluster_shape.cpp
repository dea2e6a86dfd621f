#include "runtime/kernels/cluster_shape.h"

#include <algorithm>
#include <string>

#include "report/fault_text.h"
#include "runtime/kernels/launch_check.h"

namespace warpsim {
namespace {

constexpr unsigned kPortableClusterBlocks = 8;

[[noreturn]] void refuse_cluster(const LoadedKernel& loaded, Extent cluster,
                                 const std::string& problem, const char* remedy) {
  refuse_launch(*loaded.kernel, cudaErrorInvalidClusterSize,
                "clusters of " + extent_text(cluster) + ", " + problem, remedy);
}

void check_cluster(const LoadedKernel& loaded, Extent cluster, dim3 grid) {
  if (cluster.count() == 0) {
    refuse_cluster(loaded, cluster, "which are empty", "Every dimension must be at least 1.");
  }
  if (cluster.count() > 1 && loaded.gpu->arch() < 90) {
    refuse_cluster(loaded, cluster, "which need compute capability 9.0", "Build with -arch=sm_90.");
  }
  unsigned most = largest_cluster(loaded);
  if (const unsigned bound = loaded.kernel->cluster.max_blocks) most = std::min(most, bound);
  if (std::max({cluster.x, cluster.y, cluster.z}) > most || cluster.count() > most) {
    refuse_cluster(loaded, cluster, "and its limit is " + counted(most, "block"),
                   "Use smaller clusters. Up to 8 blocks work on every GPU that has clusters.");
  }
  if (grid.x % cluster.x != 0 || grid.y % cluster.y != 0 || grid.z % cluster.z != 0) {
    refuse_cluster(loaded, cluster,
                   "which do not divide its grid of " + extent_text({grid.x, grid.y, grid.z}),
                   "The grid counts blocks, not clusters. Round it up to whole clusters.");
  }
}

}  // namespace

unsigned largest_cluster(const LoadedKernel& kernel) {
  return kernel.large_clusters ? kMaxClusterBlocks : kPortableClusterBlocks;
}

std::optional<Extent> cluster_of(const LoadedKernel& kernel, const LaunchShape& shape) {
  std::optional<Extent> cluster = shape.cluster;
  const auto [x, y, z] = kernel.required_cluster();
  if (x != 0 || y != 0 || z != 0) {
    if (cluster && (cluster->x != x || cluster->y != y || cluster->z != z)) {
      refuse_cluster(kernel, *cluster, "but it declares " + extent_text({x, y, z}),
                     "Leave the attribute out, or __cluster_dims__.");
    }
    cluster = {x, y, z};
  }
  if (cluster) {
    check_cluster(kernel, *cluster, shape.grid);
  } else if (kernel.kernel->cluster.is_explicit) {
    refuse_launch(*kernel.kernel, cudaErrorInvalidClusterSize, "no cluster, and it must have one",
                  "Launch it with cudaLaunchKernelEx and cudaLaunchAttributeClusterDimension.");
  }
  return cluster;
}

}  // namespace warpsim
