// The containers in which nvcc embeds device code in a program.
#pragma once

#include <map>
#include <string>
#include <string_view>
#include <vector>

namespace warpsim {

// What the assembler gave a kernel.
struct Resources {
  int registers = 0;
  std::size_t stack_bytes = 0;  // arrays that stay in local memory, and spills
};

struct DeviceCode {
  std::vector<std::string_view> ptx;  // one for each source file that was linked with -rdc
  std::string assembler_options;      // that the PTX was built with, for a driver's compiler
  bool has_compressed_ptx = false;
  std::map<std::string, Resources>
      resources;  // by mangled name, if the assembler's output is there
};

// The stack bytes of a kernel and of each function that it may call, by mangled name.
std::map<std::string, std::size_t> stack_frames_of(
    const std::map<std::string, Resources>& resources, const std::string& kernel);

// `wrapper` is what __cudaRegisterFatBinary was given. Of several versions it takes the highest
// that is not above `arch`, else the lowest.
DeviceCode read_fat_binary(const void* wrapper, unsigned arch);
std::map<std::string, Resources> resources_in(std::string_view cubin);

}  // namespace warpsim
