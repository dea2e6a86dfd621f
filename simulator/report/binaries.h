// The program's binaries, and the tools of binutils that read them.
#pragma once

#include <link.h>

#include <string>
#include <vector>

namespace warpsim {

// The binary that holds the code or data, unless it is the simulator or a library of the system.
const link_map* user_binary(const void* address);
std::string path_of(const link_map& binary);
// What a program prints; nothing when it cannot be run.
std::string output_of(std::vector<std::string> command);

}  // namespace warpsim
