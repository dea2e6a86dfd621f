// Faults as a person reads them.
#pragma once

#include <cstdint>
#include <string>

#include "warpsim/warpsim.h"

namespace warpsim {

// The message; each place with its source text and what happens there; the remedy.
std::string fault_text(const Fault& fault);
// "a.cu:12"
std::string short_place(const SourceLine& where);
// "1 byte", "4096 bytes"
std::string counted(std::uint64_t count, const std::string& noun);
// "(16,16)"
std::string extent_text(Extent extent);

// Legal, but almost surely not meant.
inline bool is_warning(const Fault& fault) {
  return fault.kind == "leak" || fault.kind == "misuse";
}

// For the faults of host code.
Fault host_fault(std::string kind, std::string message, std::string note, std::string remedy);

}  // namespace warpsim
