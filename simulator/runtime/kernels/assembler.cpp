#include "runtime/kernels/assembler.h"

#include <sys/mman.h>
#include <unistd.h>

#include <fstream>
#include <sstream>

#include "report/binaries.h"

namespace warpsim {
namespace {

// A file that a child can open by name, and that no ending of the program leaves behind.
class MemoryFile {
 public:
  MemoryFile() : descriptor_(memfd_create("warpsim", MFD_CLOEXEC)) {}
  MemoryFile(const MemoryFile&) = delete;
  MemoryFile& operator=(const MemoryFile&) = delete;
  ~MemoryFile() { close(descriptor_); }

  [[nodiscard]] std::string path() const {
    return "/proc/" + std::to_string(getpid()) + "/fd/" + std::to_string(descriptor_);
  }

 private:
  int descriptor_;
};

}  // namespace

Assembler::MachineCode Assembler::assemble(const ptx::Module& module) const {
  const MemoryFile ptx;
  const MemoryFile cubin;
  std::ofstream(ptx.path()) << module.text;
  std::string arch = "sm_" + std::to_string(gpu_.arch());
  if (module.text.find(".target " + arch + "a") != std::string::npos) arch += "a";
  std::vector<std::string> command = {"ptxas", "-arch=" + arch, "-o", cubin.path(), ptx.path()};
  std::istringstream options(options_);
  for (std::string option; options >> option;) {
    if (option != "--compile-only") command.push_back(option);
  }
  output_of(command);

  MachineCode code;
  std::ostringstream bytes;
  bytes << std::ifstream(cubin.path()).rdbuf();
  code.resources = resources_in(bytes.str());
  if (code.resources.empty()) {
    code.failure = output_of({"ptxas", "--version"}).empty()
                       ? "ptxas is not on the PATH"
                       : "ptxas cannot assemble its file alone for " + arch;
    return code;
  }
  code.kernels =
      timing::read_sass(output_of({"nvdisasm", "-c", "-gp", "-hex", "-ndf", cubin.path()}));
  if (code.kernels.empty()) code.failure = "nvdisasm is not on the PATH, or is older than ptxas";
  return code;
}

timing::Estimator& Assembler::estimator(const Kernel& kernel) {
  if (const auto known = estimators_.find(&kernel); known != estimators_.end())
    return known->second;
  const auto [entry, is_new] = modules_.try_emplace(kernel.module);
  MachineCode& code = entry->second;
  if (is_new) code = assemble(*kernel.module);
  if (!code.failure.empty()) throw timing::NoEstimate(code.failure);
  const timing::Sass& sass = code.kernels[kernel.mangled_name];
  if (sass.empty()) throw timing::NoEstimate("nvdisasm shows no code for it");
  const int registers = code.resources[kernel.mangled_name].registers;
  return estimators_.try_emplace(&kernel, gpu_, kernel, sass, registers).first->second;
}

}  // namespace warpsim
