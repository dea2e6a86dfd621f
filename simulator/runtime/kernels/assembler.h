// Assembles a module's PTX for the profile's GPU, as its driver would, and keeps each kernel's
// estimator. Nothing is done before the first estimate.
#pragma once

#include <map>
#include <memory>
#include <string>

#include "observers/timing/estimator.h"
#include "runtime/kernels/fat_binary.h"

namespace warpsim {

class Assembler {
 public:
  Assembler(const DeviceProfile& gpu, std::string options)
      : gpu_(gpu), options_(std::move(options)) {}

  // Throws timing::NoEstimate.
  timing::Estimator& estimator(const Kernel& kernel);

 private:
  struct MachineCode {
    std::map<std::string, timing::Sass> kernels;
    std::map<std::string, Resources> resources;
    std::string failure;
  };

  [[nodiscard]] MachineCode assemble(const ptx::Module& module) const;

  const DeviceProfile& gpu_;
  std::string options_;
  std::map<const ptx::Module*, MachineCode> modules_;
  std::map<const Kernel*, timing::Estimator> estimators_;
};

}  // namespace warpsim
