// A kernel's attributes and occupancy.
#include <algorithm>

#include "report/fault_text.h"
#include "runtime/host/entry.h"
#include "runtime/kernels/cluster_shape.h"

using namespace warpsim;

namespace {

LoadedKernel& kernel_of(Runtime& rt, const void* function) {
  if (function == nullptr) fail(cudaErrorInvalidDeviceFunction, "the kernel is null");
  return rt.modules.kernel(function, this_thread().device);
}

int resident_blocks(const LoadedKernel& kernel, int threads, std::size_t dynamic_shared) {
  require(threads > 0, "the block size must be at least 1");
  return kernel.resident_blocks(threads, dynamic_shared);
}

void opt_in(LoadedKernel& kernel, int bytes) {
  const std::size_t most = kernel.gpu->opt_in_shared_per_block - kernel.kernel->static_shared_bytes;
  if (bytes < 0 || static_cast<std::size_t>(bytes) > most) {
    fail(cudaErrorInvalidValue,
         host_fault(
             "invalid-launch",
             "`" + kernel.kernel->name + "` asks for " + std::to_string(bytes) +
                 " bytes of dynamic shared memory, and the limit is " + std::to_string(most),
             "",
             "cudaDevAttrMaxSharedMemoryPerBlockOptin gives the limit, static memory included."));
  }
  kernel.opted_in_shared = bytes;
}

void require_cluster(LoadedKernel& kernel, unsigned axis, int blocks) {
  const auto declared = static_cast<int>(kernel.kernel->cluster.required.at(axis));
  require(declared == 0 || declared == blocks, "the kernel's __cluster_dims__ cannot be changed");
  require(blocks >= 0, "a cluster's size cannot be negative");
  kernel.set_cluster.at(axis) = blocks;
}

int resident_blocks(const LoadedKernel& kernel, const LaunchShape& shape) {
  const auto threads = static_cast<int>(shape.block.x * shape.block.y * shape.block.z);
  return kernel.gpu->multiprocessors * resident_blocks(kernel, threads, shape.dynamic_shared_bytes);
}

}  // namespace

cudaError_t cudaFuncGetAttributes(cudaFuncAttributes* attributes, const void* function) {
  return api_call(__func__, [&](Runtime& rt) {
    const LoadedKernel& kernel = kernel_of(rt, function);
    cudaFuncAttributes& result = pointee(attributes) = {};
    result.sharedSizeBytes = kernel.kernel->static_shared_bytes;
    result.constSizeBytes = kernel.constant_bytes;
    result.localSizeBytes = kernel.local_bytes;
    result.maxThreadsPerBlock = kernel.max_threads();
    result.numRegs = kernel.registers != 0 ? kernel.registers : kAssumedRegisters;
    result.ptxVersion = kernel.kernel->target;
    result.binaryVersion = rt.settings.gpu.arch();
    result.maxDynamicSharedSizeBytes = static_cast<int>(kernel.max_dynamic_shared());
    result.preferredShmemCarveout = kernel.carveout;
    const auto [width, height, depth] = kernel.required_cluster();
    result.clusterDimMustBeSet = kernel.kernel->cluster.is_explicit ? 1 : 0;
    result.requiredClusterWidth = static_cast<int>(width);
    result.requiredClusterHeight = static_cast<int>(height);
    result.requiredClusterDepth = static_cast<int>(depth);
    result.nonPortableClusterSizeAllowed = kernel.large_clusters ? 1 : 0;
  });
}

cudaError_t cudaFuncSetAttribute(const void* function, cudaFuncAttribute attribute, int value) {
  return api_call(__func__, [&](Runtime& rt) {
    LoadedKernel& kernel = kernel_of(rt, function);
    switch (attribute) {
      case cudaFuncAttributeMaxDynamicSharedMemorySize:
        return opt_in(kernel, value);
      case cudaFuncAttributePreferredSharedMemoryCarveout:
        require(value >= -1 && value <= 100, "the carve-out is a percentage, or -1");
        kernel.carveout = value;
        return;
      case cudaFuncAttributeRequiredClusterWidth:
      case cudaFuncAttributeRequiredClusterHeight:
      case cudaFuncAttributeRequiredClusterDepth:
        return require_cluster(kernel, attribute - cudaFuncAttributeRequiredClusterWidth, value);
      case cudaFuncAttributeNonPortableClusterSizeAllowed:
        kernel.large_clusters = value != 0;
        return;
      case cudaFuncAttributeClusterSchedulingPolicyPreference:
        return;  // a hint
      default:
        fail(cudaErrorInvalidValue, "that attribute cannot be set");
    }
  });
}

cudaError_t cudaFuncSetCacheConfig(const void* function, cudaFuncCache config) {
  return api_call(__func__, [&](Runtime& rt) {
    require_known(config);
    kernel_of(rt, function).cache_config = config;
  });
}

// A hint.
WARPSIM_EXPORT cudaError_t cudaFuncSetSharedMemConfig(const void* function, cudaSharedMemConfig) {
  return api_call(__func__, [&](Runtime& rt) { kernel_of(rt, function); });
}

WARPSIM_EXPORT cudaError_t cudaFuncGetName(const char** name, const void* function) {
  return api_call(__func__,
                  [&](Runtime& rt) { pointee(name) = kernel_of(rt, function).mangled_name; });
}

// CUDA 12.0 has no cudaKernel_t.
WARPSIM_EXPORT_AS(cudaGetKernel, get_kernel, (const void** kernel, const void* function)) {
  return api_call("cudaGetKernel",
                  [&](Runtime& rt) { pointee(kernel) = kernel_of(rt, function).host_function; });
}

cudaError_t cudaOccupancyMaxActiveBlocksPerMultiprocessor(int* blocks, const void* function,
                                                          int threads, size_t dynamic_shared) {
  return cudaOccupancyMaxActiveBlocksPerMultiprocessorWithFlags(
      blocks, function, threads, dynamic_shared, cudaOccupancyDefault);
}

// The header's templates all come here, so it is counted under the name that programs write.
cudaError_t cudaOccupancyMaxActiveBlocksPerMultiprocessorWithFlags(
    int* blocks, const void* function, int threads, size_t dynamic_shared, unsigned flags) {
  return api_call("cudaOccupancyMaxActiveBlocksPerMultiprocessor", [&](Runtime& rt) {
    require(flags <= cudaOccupancyDisableCachingOverride, "there is no such flag");
    pointee(blocks) = resident_blocks(kernel_of(rt, function), threads, dynamic_shared);
  });
}

// The default device has so few multiprocessors that a large cluster may not fit. It runs all the
// same.
cudaError_t cudaOccupancyMaxActiveClusters(int* clusters, const void* function,
                                           const cudaLaunchConfig_t* config) {
  return api_call(__func__, [&](Runtime& rt) {
    const LoadedKernel& kernel = kernel_of(rt, function);
    const LaunchShape shape = shape_of(pointee(config));
    require(shape.grid.x != 0 && shape.grid.y != 0 && shape.grid.z != 0, "the grid is empty");
    const std::optional<Extent> cluster = cluster_of(kernel, shape);
    const int blocks = resident_blocks(kernel, shape);
    pointee(clusters) =
        !cluster || blocks == 0 ? 0 : std::max(blocks / static_cast<int>(cluster->count()), 1);
  });
}

cudaError_t cudaOccupancyMaxPotentialClusterSize(int* blocks, const void* function,
                                                 const cudaLaunchConfig_t* config) {
  return api_call(__func__, [&](Runtime& rt) {
    const LoadedKernel& kernel = kernel_of(rt, function);
    const LaunchShape shape = shape_of(pointee(config));
    if (kernel.kernel->cluster.is_explicit) cluster_of(kernel, shape);
    const bool fits = resident_blocks(kernel, shape) > 0;
    pointee(blocks) = fits ? static_cast<int>(largest_cluster(kernel)) : 0;
  });
}

cudaError_t cudaOccupancyAvailableDynamicSMemPerBlock(size_t* bytes, const void* function,
                                                      int blocks, int threads) {
  return api_call(__func__, [&](Runtime& rt) {
    const LoadedKernel& kernel = kernel_of(rt, function);
    require(blocks > 0 && resident_blocks(kernel, threads, 0) >= blocks,
            "so many blocks never fit");
    std::size_t most = kernel.max_dynamic_shared();
    while (resident_blocks(kernel, threads, most) < blocks) --most;
    pointee(bytes) = most;
  });
}
