// From PTX locations to the lines that a user would recognise.
#pragma once

#include <cstdint>
#include <deque>
#include <map>
#include <string>
#include <tuple>
#include <utility>

#include "ptx/module.h"
#include "warpsim/warpsim.h"

namespace warpsim {

// One expression of the source, with the chain of calls that inlined it.
struct Place {
  SourceLine line;            // the innermost one outside the toolkit's headers, if any
  std::uint32_t line_id = 0;  // equal for equal lines; 0 for none
  bool in_library = false;    // the expression itself is in a toolkit or system header
  bool in_algorithm = false;  // in CUB, Thrust and the like, not in an intrinsic's thin wrapper
  bool exact = false;         // false where the compiler gave no line and a neighbour's stands in
};

class SourceMap {
 public:
  static constexpr std::uint32_t kNowhere = 0;

  // `previous` is the place of the instruction before.
  std::uint32_t place_of(const ptx::Module& module, int location, std::uint32_t previous);
  const Place& operator[](std::uint32_t place) const { return places_[place]; }

 private:
  bool is_library(const std::string& file);
  Place resolve(const ptx::Module& module, int location);

  std::deque<Place> places_{Place{}};
  std::map<std::tuple<const ptx::Module*, int, std::uint32_t>, std::uint32_t> known_;
  std::map<std::pair<std::string, int>, std::uint32_t> line_ids_;
  std::map<std::string, bool> library_files_;
};

// Whether a table or a function is one that sinf and its relatives use.
bool is_maths_internal(const std::string& name);

// "_Z6kernelIiEvPT_" -> "kernel<int>"
std::string function_name(const std::string& mangled);
// "_ZZ6kernelPfE4tile" -> "tile"
std::string variable_name(const std::string& mangled);

}  // namespace warpsim
