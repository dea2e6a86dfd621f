// A kernel's printf.
#pragma once

#include <cstddef>
#include <cstdint>
#include <functional>
#include <string>

namespace warpsim {

struct Formatted {
  std::string text;
  unsigned arguments = 0;  // what printf returns on a GPU
};

// The arguments lie in one buffer, each aligned to its own size, and `read` gets one of them.
Formatted format_printf(
    const std::string& format,
    const std::function<std::uint64_t(std::size_t offset, unsigned bytes)>& read,
    const std::function<std::string(std::uint64_t address)>& read_string);

}  // namespace warpsim
