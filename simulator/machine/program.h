// PTX modules loaded on one device: their variables have addresses, and their kernels can run.
#pragma once

#include <map>
#include <memory>
#include <string>
#include <vector>

#include "decode/kernel.h"
#include "machine/memory/address_space.h"

namespace warpsim {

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
  std::map<const ptx::Variable*, Allocation*> allocations_;
  std::unique_ptr<Linker> linker_;
};

}  // namespace warpsim
