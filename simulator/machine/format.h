// A kernel's printf.
#pragma once

#include <cstddef>
#include <cstdint>
#include <functional>
#include <string>

namespace warpsim {

struct Formatted {
  static constexpr unsigned kMaxArguments = 32;  // a GPU prints garbage for the others

  std::string text;
  unsigned arguments = 0;
  std::string unknown_field;  // the first that C has and a GPU lacks, such as "%zu"
};

// The arguments lie in one buffer, each aligned to its own size.
using ReadValue = std::function<std::uint64_t(std::size_t offset, unsigned bytes)>;
using ReadString = std::function<std::string(std::uint64_t address)>;

Formatted format_printf(const std::string& format, const ReadValue& read,
                        const ReadString& read_string);

}  // namespace warpsim
