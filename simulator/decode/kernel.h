// A kernel that has been decoded, with every function that it names.
#pragma once

#include <cstddef>
#include <set>
#include <string>
#include <vector>

#include "ptx/module.h"

namespace warpsim {

class Linker;
struct Function;

struct Kernel {
  struct Parameter {
    std::size_t offset, bytes;
  };

  std::string name;  // demangled, without parameters
  std::string mangled_name;
  const ptx::Module* module = nullptr;
  std::vector<Parameter> parameters;
  std::size_t parameter_bytes = 0;
  std::size_t static_shared_bytes = 0;
  // Its `extern __shared__` arrays, which all start as far past a multiple of 1,024 as on a GPU.
  std::set<const ptx::Variable*> dynamic_arrays;
  std::size_t dynamic_shared_start = 0;
  bool uses_async_proxy = false;  // it has a bulk copy or a wgmma
  std::size_t local_bytes = 0;
  unsigned max_threads = 0;                // from __launch_bounds__; 0 when there is none
  std::vector<unsigned> required_threads;  // empty when any block will do
  ptx::ClusterDirectives cluster;
  int target = 0;  // 80 for sm_80
  // Unless it has a race, it does the same whatever the order of its blocks.
  bool independent_blocks = true;
  // Its code can do so, whether or not a launch does. %gridid counts as a clock.
  bool prints = false, uses_heap = false, reads_clock = false;

  Linker* linker = nullptr;
  const Function* entry = nullptr;
  std::vector<const Function*> functions;  // that it can reach, `entry` first
};

}  // namespace warpsim
