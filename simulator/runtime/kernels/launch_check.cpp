#include "runtime/kernels/launch_check.h"

#include <array>
#include <limits>

#include "report/fault_text.h"
#include "runtime/base/api_error.h"
#include "runtime/base/real_runtime.h"

namespace warpsim {
namespace {

cudaError_t bad_shape() {
  return built_with_cuda_12() ? cudaErrorInvalidConfiguration : cudaErrorInvalidValue;
}

std::array<unsigned, 3> axes(Extent extent) { return {extent.x, extent.y, extent.z}; }

void check_axes(const Kernel& kernel, const std::string& noun, Extent extent,
                std::array<int, 3> most, const char* remedy) {
  for (std::size_t axis = 0; axis < 3; ++axis) {
    if (axes(extent)[axis] <= static_cast<unsigned>(most[axis])) continue;
    refuse_launch(kernel, bad_shape(),
                  "a " + noun + " of " + extent_text(extent) + ", and the limit along " +
                      "xyz"[axis] + " is " + std::to_string(most[axis]),
                  axes(extent)[axis] > std::numeric_limits<int>::max()
                      ? "That is what a negative number turns into. Check how it is computed."
                      : remedy);
  }
}

void check_threads(const LoadedKernel& loaded, Extent block) {
  const Kernel& kernel = *loaded.kernel;
  const DeviceProfile& gpu = *loaded.gpu;
  const std::string threads = counted(block.count(), "thread") + " in a block";
  if (block.count() == 0) {
    refuse_launch(kernel, bad_shape(), "an empty block, " + extent_text(block),
                  "Every dimension must be at least 1.");
  }
  if (block.count() > static_cast<unsigned>(gpu.threads_per_block)) {
    const std::string shape = block.count() == block.x ? "" : " of " + extent_text(block);
    refuse_launch(kernel, bad_shape(),
                  threads + shape + ", and the limit is " + std::to_string(gpu.threads_per_block),
                  "Use smaller blocks and more of them. The order is <<<blocks, threads>>>.");
  }
  check_axes(kernel, "block", block, {gpu.max_block_x, gpu.max_block_y, gpu.max_block_z},
             "Put the long side along x.");
  if (kernel.max_threads != 0 && block.count() > kernel.max_threads) {
    refuse_launch(
        kernel, cudaErrorInvalidValue,
        threads + ", and its __launch_bounds__ allow " + std::to_string(kernel.max_threads),
        "Use a smaller block, or raise the bound.");
  }
  for (std::size_t axis = 0; axis < kernel.required_threads.size(); ++axis) {
    if (axes(block).at(axis) == kernel.required_threads[axis]) continue;
    refuse_launch(kernel, cudaErrorInvalidValue,
                  "a block of " + extent_text(block) + ", which is not the one that it declares",
                  "Launch it with the declared block.");
  }
  if (block.count() > static_cast<unsigned>(loaded.max_threads())) {
    refuse_launch(kernel, cudaErrorLaunchOutOfResources,
                  threads + ", and at " + counted(loaded.registers, "register") + " each only " +
                      std::to_string(loaded.max_threads()) + " fit",
                  "Use a smaller block, or cap the registers with __launch_bounds__.");
  }
}

}  // namespace

void refuse_launch(const Kernel& kernel, cudaError_t code, const std::string& problem,
                   const std::string& remedy) {
  Fault fault =
      host_fault("invalid-launch", "`" + kernel.name + "` is launched with " + problem, "", remedy);
  fail(code, fault);
}

void check_block(const LoadedKernel& loaded, const LaunchRequest& request) {
  const Kernel& kernel = *loaded.kernel;
  const DeviceProfile& gpu = *loaded.gpu;
  check_threads(loaded, request.block);
  if (kernel.static_shared_bytes > static_cast<std::size_t>(gpu.shared_per_block)) {
    refuse_launch(kernel, cudaErrorInvalidPtx,
                  counted(kernel.static_shared_bytes, "byte") +
                      " of static shared memory, and the limit is " +
                      std::to_string(gpu.shared_per_block),
                  "Use smaller arrays, or dynamic shared memory.");
  }
  if (request.dynamic_shared_bytes > loaded.max_dynamic_shared()) {
    refuse_launch(kernel, cudaErrorInvalidValue,
                  counted(request.dynamic_shared_bytes, "byte") +
                      " of dynamic shared memory, and its limit is " +
                      std::to_string(loaded.max_dynamic_shared()),
                  "Use less, or raise the limit with cudaFuncSetAttribute(kernel, "
                  "cudaFuncAttributeMaxDynamicSharedMemorySize, bytes).");
  }
}

void check_grid(const LoadedKernel& loaded, const LaunchRequest& request) {
  const Kernel& kernel = *loaded.kernel;
  const DeviceProfile& gpu = *loaded.gpu;
  const Extent grid = request.grid;
  if (grid.x == 0 || grid.y == 0 || grid.z == 0) {
    refuse_launch(kernel, bad_shape(),
                  "a grid of " + extent_text(grid) + " blocks, and the least is 1",
                  "Round up, with (n + threads - 1) / threads, and skip the launch when n is 0.");
  }
  check_axes(kernel, "grid", grid, {gpu.max_grid_x, gpu.max_grid_y, gpu.max_grid_z},
             "Put the long side along x, or loop in the kernel.");
  if (request.cooperative && grid.count() > request.resident_blocks) {
    refuse_launch(kernel, cudaErrorCooperativeLaunchTooLarge,
                  counted(grid.count(), "block") + " that must all run at once, and only " +
                      std::to_string(request.resident_blocks) + " fit",
                  "Size the grid with cudaOccupancyMaxActiveBlocksPerMultiprocessor, times the "
                  "number of multiprocessors.");
  }
}

}  // namespace warpsim
