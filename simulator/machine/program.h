// PTX modules loaded on one device: their variables have addresses, and their kernels can run.
#pragma once

#include <cstddef>
#include <memory>
#include <string>
#include <vector>

#include "machine/memory/address_space.h"
#include "ptx/module.h"

namespace warpsim {

class Linker;
struct Function;

struct Kernel {
  struct Parameter {
    std::size_t offset, bytes;
  };

  std::string name;  // demangled, without parameters
  std::vector<Parameter> parameters;
  std::size_t parameter_bytes = 0;
  std::size_t static_shared_bytes = 0;
  std::size_t local_bytes = 0;
  unsigned max_threads = 0;                // from __launch_bounds__; 0 when there is none
  std::vector<unsigned> required_threads;  // empty when any block will do
  ptx::ClusterDirectives cluster;
  int target = 0;  // 80 for sm_80

  Linker* linker = nullptr;
  const Function* entry = nullptr;
};

class Program {
 public:
  // Several modules are linked by name, as with -rdc. Throws std::bad_alloc when their variables
  // do not fit in `memory`.
  Program(std::vector<std::shared_ptr<const ptx::Module>> modules, AddressSpace& memory,
          int device);
  Program(const Program&) = delete;
  Program& operator=(const Program&) = delete;
  ~Program();

  // By mangled name; null when there is none. A kernel is decoded when first asked for.
  const Kernel* kernel(const std::string& name);
  // A __device__, __constant__ or __managed__ variable, likewise.
  Allocation* variable(const std::string& name);

 private:
  std::unique_ptr<Linker> linker_;
};

}  // namespace warpsim
