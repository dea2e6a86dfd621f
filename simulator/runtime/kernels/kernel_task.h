// A kernel launch: checked when the host makes it, run when the queue gets to it.
#pragma once

#include <cstddef>
#include <optional>
#include <vector>

#include "machine/launch.h"
#include "runtime/kernels/modules.h"
#include "runtime/kernels/repeats.h"
#include "runtime/work/work.h"

namespace warpsim {

struct LaunchShape {
  dim3 grid, block;
  std::size_t dynamic_shared_bytes = 0;
  bool cooperative = false;
  std::optional<Extent> cluster = std::nullopt;
  bool dependent = false;
};

// Fails with `unsupported` on an attribute that the simulator lacks.
LaunchShape shape_of(const cudaLaunchConfig_t& config);

class KernelTask final : public Task {
 public:
  // On the calling thread's device. Fails with `invalid-launch` as a GPU would.
  KernelTask(const Context& rt, Repeats& repeats, const LoadedKernel& loaded,
             const LaunchShape& shape, void** arguments);

  [[nodiscard]] std::string subject() const override;
  void prepare(Work& work) const override;
  void run(Work& work) const override;

  [[nodiscard]] cudaKernelNodeParams node_parameters() const;

 private:
  Repeats& repeats_;
  LoadedKernel kernel_;
  LaunchRequest request_;
  bool checked_;
  std::vector<void*> arguments_;  // into the request's parameters
};

}  // namespace warpsim
