// The host's global and static variables, from the symbols of the program.
#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <string>

namespace warpsim {

struct HostVariable {
  std::string name;
  std::uintptr_t address;
  std::size_t bytes;
};

// The one that holds this byte. The first look into a binary runs nm.
std::optional<HostVariable> host_variable_at(const void* pointer);

}  // namespace warpsim
