#include "report/host_variables.h"

#include <map>
#include <sstream>
#include <string_view>

#include "report/binaries.h"

namespace warpsim {
namespace {

using Variables = std::map<std::uintptr_t, HostVariable>;  // by their end

// nm gives "address size type name", and no size for a mere label.
Variables variables_of(const link_map& binary) {
  constexpr std::string_view kDataTypes = "bBdDrRuV";
  Variables variables;
  std::istringstream symbols(
      output_of({"nm", "--defined-only", "--print-size", "--demangle", path_of(binary)}));
  for (std::string line; std::getline(symbols, line);) {
    std::istringstream fields(line);
    HostVariable variable{};
    std::string type;
    fields >> std::hex >> variable.address >> variable.bytes >> type >> std::ws;
    if (!std::getline(fields, variable.name) || type.size() != 1 ||
        kDataTypes.find(type) == std::string_view::npos) {
      continue;
    }
    variable.address += binary.l_addr;
    variables.emplace(variable.address + variable.bytes, variable);
  }
  return variables;
}

}  // namespace

std::optional<HostVariable> host_variable_at(const void* pointer) {
  static auto& known = *new std::map<const link_map*, Variables>;  // destructors may copy too
  const link_map* binary = user_binary(pointer);
  if (binary == nullptr) return std::nullopt;
  const auto [entry, is_new] = known.try_emplace(binary);
  if (is_new) entry->second = variables_of(*binary);
  const auto address = reinterpret_cast<std::uintptr_t>(pointer);
  const auto next = entry->second.upper_bound(address);
  if (next == entry->second.end() || next->second.address > address) return std::nullopt;
  return next->second;
}

}  // namespace warpsim
