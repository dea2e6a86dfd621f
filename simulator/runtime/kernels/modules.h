// The kernels and variables that the program registered. PTX is parsed when first needed.
#pragma once

#include <array>
#include <deque>
#include <map>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "device/occupancy.h"
#include "machine/memory/memory.h"
#include "machine/program.h"
#include "runtime/base/context.h"

namespace warpsim {

class Assembler;

// A kernel on one device, with what cudaFuncSetAttribute has set.
struct LoadedKernel {
  const DeviceProfile* gpu = nullptr;
  const void* host_function = nullptr;
  const char* mangled_name = nullptr;
  const Kernel* kernel = nullptr;
  int registers = 0;  // 0 when unknown
  std::size_t local_bytes = 0;
  std::size_t constant_bytes = 0;  // of its whole module
  Assembler* assembler = nullptr;  // of its module
  std::optional<std::size_t> opted_in_shared;
  int carveout = -1;
  cudaFuncCache cache_config = cudaFuncCachePreferNone;
  std::array<unsigned, 3> set_cluster{};
  bool large_clusters = false;  // more blocks than are portable
  std::shared_ptr<const std::map<std::string, std::size_t>> stack_frames{};  // see LaunchRequest

  // From __cluster_dims__, or else from the attributes; zeros when there is none.
  [[nodiscard]] std::array<unsigned, 3> required_cluster() const {
    return kernel->cluster.required[0] != 0 ? kernel->cluster.required : set_cluster;
  }
  [[nodiscard]] std::size_t max_dynamic_shared() const;
  [[nodiscard]] int max_threads() const;
  // On one multiprocessor.
  [[nodiscard]] int resident_blocks(int threads, std::size_t dynamic_shared) const;
};

class Modules {
 public:
  struct Module;

  Modules(Memory& memory, const DeviceProfile& gpu);
  Modules(const Modules&) = delete;
  Modules& operator=(const Modules&) = delete;
  ~Modules();

  Module* add(const void* fat_binary);
  void add_kernel(Module* module, const void* host_function, const char* name);
  void add_variable(Module* module, const void* host_variable, const char* name);
  void add_managed_variable(Module* module, void** host_pointer, const char* name);

  // These throw ApiError.
  void bind_managed_variables(Module& module);
  LoadedKernel& kernel(const void* host_function, int device);
  Buffer& variable(const void* symbol, int device);

  // Whether host code holds a __device__ or __constant__ variable's stand-in at this address.
  [[nodiscard]] bool is_symbol(const void* address) const { return variables_.count(address) != 0; }
  // Gives the device's variables their initial values, and its kernels their default attributes.
  void reset(int device);

 private:
  struct Name {
    Module* module;
    const char* name;
  };

  Program& load(Module& module, int device);
  void parse(Module& module) const;
  void instantiate(Module& module, int device);

  Memory& memory_;
  const DeviceProfile& gpu_;
  std::vector<std::unique_ptr<Module>> modules_;
  std::map<const void*, Name> functions_, variables_;
  std::array<std::map<const void*, LoadedKernel>, kDeviceCount> kernels_;
};

}  // namespace warpsim
