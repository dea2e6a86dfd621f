#include "decode/source_map.h"

#include <cxxabi.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <cstdlib>
#include <memory>
#include <string_view>

namespace warpsim {
namespace {

std::string demangle(const std::string& mangled) {
  if (mangled.rfind("_Z", 0) != 0) return mangled;
  const std::unique_ptr<char, decltype(&std::free)> text(
      abi::__cxa_demangle(mangled.c_str(), nullptr, nullptr, nullptr), &std::free);
  return text ? text.get() : mangled;
}

// The last position of `wanted` outside all brackets, or npos.
std::size_t last_unbracketed(const std::string& text, char wanted) {
  int depth = 0;
  for (std::size_t i = text.size(); i-- > 0;) {
    if (text[i] == ')' || text[i] == '>') ++depth;
    if (text[i] == '(' || text[i] == '<') --depth;
    if (depth == 0 && text[i] == wanted) return i;
  }
  return std::string::npos;
}

bool is_algorithm(const std::string& library_file) {
  constexpr std::array kFolders = {"/cub/", "/thrust/", "/cuda/std/", "/cooperative_groups"};
  return std::any_of(kFolders.begin(), kFolders.end(), [&](const char* folder) {
    return library_file.find(folder) != std::string::npos;
  });
}

}  // namespace

bool is_maths_internal(const std::string& name) {
  return name.rfind("__cudart_", 0) == 0 || name.rfind("__internal_", 0) == 0;
}

std::string function_name(const std::string& mangled) {
  std::string name = demangle(mangled);
  name = name.substr(0, last_unbracketed(name, '('));
  name = name.substr(last_unbracketed(name, ' ') + 1);  // a template's return type
  constexpr std::string_view kAnonymous = "(anonymous namespace)::";
  for (std::size_t at = 0; (at = name.find(kAnonymous)) != std::string::npos;) {
    name.erase(at, kAnonymous.size());
  }
  return name;
}

std::string variable_name(const std::string& mangled) {
  // The compiler splits a small array into `name_$_0`, `name_$_1` and so on.
  const std::string name = demangle(mangled.substr(0, mangled.find("_$_")));
  return name.substr(last_unbracketed(name, ':') + 1);
}

// A toolkit is wherever its cuda_runtime.h is.
bool SourceMap::is_library(const std::string& file) {
  const auto [entry, fresh] = library_files_.try_emplace(file, false);
  if (!fresh) return entry->second;
  bool library = file.rfind("/usr/include/", 0) == 0 || file.rfind("/usr/lib/", 0) == 0;
  for (std::size_t slash = 0; (slash = file.find('/', slash + 1)) != std::string::npos;) {
    library = library || access((file.substr(0, slash) + "/cuda_runtime.h").c_str(), F_OK) == 0;
  }
  return entry->second = library;
}

Place SourceMap::resolve(const ptx::Module& module, int location) {
  Place place;
  place.exact = module.locations[location].line != 0;
  for (int at = location; at >= 0; at = module.locations[at].inlined_at) {
    const ptx::Location& link = module.locations[at];
    const auto file = module.files.find(link.file);
    if (file == module.files.end()) continue;
    if (is_library(file->second)) {
      place.in_library = place.in_library || at == location;
      place.in_algorithm = place.in_library && (place.in_algorithm || is_algorithm(file->second));
    } else if (link.line != 0) {
      place.line = {file->second, link.line};
      place.line_id =
          line_ids_.try_emplace({file->second, link.line}, line_ids_.size() + 1).first->second;
      break;
    }
  }
  return place;
}

std::uint32_t SourceMap::place_of(const ptx::Module& module, int location, std::uint32_t previous) {
  if (location < 0) return kNowhere;
  Place place = resolve(module, location);
  // Line 0 marks code that the optimiser has moved, and -G does not say where library code was
  // inlined. The user's last line before it is the best guess for both.
  const bool borrows = place.line_id == 0;
  if (!place.exact) {
    place = places_[previous];
    place.exact = false;
  } else if (borrows) {
    place.line = places_[previous].line;
    place.line_id = places_[previous].line_id;
  }
  const auto [entry, fresh] =
      known_.try_emplace({&module, location, borrows ? place.line_id : 0}, places_.size());
  if (fresh) places_.push_back(std::move(place));
  return entry->second;
}

}  // namespace warpsim
