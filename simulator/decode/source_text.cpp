#include "decode/source_text.h"

#include <algorithm>
#include <cctype>
#include <fstream>
#include <map>
#include <string>
#include <utility>
#include <vector>

namespace warpsim {
namespace {

// A line's names and numbers, and each of its other characters but spaces.
using Tokens = std::vector<std::string>;

bool is_word(const std::string& token) {
  return std::isalnum(static_cast<unsigned char>(token[0])) != 0 || token[0] == '_';
}

struct Line {
  [[nodiscard]] bool has(const char* token) const {
    return std::find(tokens.begin(), tokens.end(), token) != tokens.end();
  }
  [[nodiscard]] bool ends_function() const { return !indented && has("}"); }

  Tokens tokens;
  bool indented = false;
};

std::vector<Line> read_lines(const std::string& path) {
  std::vector<Line> lines;
  std::ifstream file(path);
  for (std::string text; std::getline(file, text);) {
    Line& line = lines.emplace_back();
    line.indented = text.find_first_of(" \t") == 0;
    bool in_word = false;
    for (const char letter : text.substr(0, text.find("//"))) {
      const bool continues = std::exchange(in_word, is_word({letter})) && in_word;
      if (continues) {
        line.tokens.back() += letter;
      } else if (std::isspace(static_cast<unsigned char>(letter)) == 0) {
        line.tokens.push_back({letter});
      }
    }
  }
  return lines;
}

// NAN, nanf(""), quiet_NaN(), CUDART_NAN_F, its bits, or a division by 0.0.
bool names_nan(const Line& line) {
  std::string text;
  for (const std::string& token : line.tokens) text += token + " ";
  for (char& letter : text)
    letter = static_cast<char>(std::tolower(static_cast<unsigned char>(letter)));
  const auto has = [&](const char* piece) { return (" " + text).find(piece) != std::string::npos; };
  return has(" nan ") || has(" nanf ") || has("_nan") || has("7fc00000") || has("7ff80000") ||
         has("/ 0 . 0 ") || has("/ 0 . 0f ") || has("/ 0 . f ");
}

// The first name of the expression that follows `at`, past any cast.
std::optional<std::string> pointer_after(Tokens::const_iterator at, const Tokens& tokens) {
  if (at == tokens.end()) return std::nullopt;
  const auto ends_name = [](const std::string& name, const std::string& next) {
    return is_word(name) && next.find_first_of(",[+);") == 0;
  };
  at = std::adjacent_find(at + 1, tokens.end(), ends_name);
  return at != tokens.end() ? std::optional(*at) : std::nullopt;
}

std::optional<std::string> wmma_operand(const Tokens& tokens) {
  const auto load = std::find(tokens.begin(), tokens.end(), "load_matrix_sync");
  return pointer_after(load != tokens.end()
                           ? std::find(load, tokens.end(), ",")
                           : std::find(tokens.begin(), tokens.end(), "store_matrix_sync"),
                       tokens);
}

// What the line assigns to a pointer, or else that pointer.
std::optional<std::string> source_of(const std::string& name, const Tokens& tokens) {
  const Tokens assignment = {name, "="};
  const auto at = std::search(tokens.begin(), tokens.end(), assignment.begin(), assignment.end());
  return at != tokens.end() ? pointer_after(at, tokens) : name;
}

// As `half tile[256];` does.
bool declares_local_array(const Line& line, const std::string& name) {
  const Tokens& tokens = line.tokens;
  if (!line.indented || line.has("__shared__") || line.has("static")) return false;
  for (std::size_t i = 1; i + 1 < tokens.size(); ++i) {
    if (tokens[i] != name || tokens[i + 1] != "[") continue;
    const bool after_type = is_word(tokens[i - 1]) && tokens[i - 1] != "return";
    const bool after_array = i > 1 && tokens[i - 1] == "," && tokens[i - 2] == "]";
    if (after_type || (after_array && !line.has("="))) return true;
  }
  return false;
}

// From the line with index `first` to the end of its function.
std::optional<int> find_wmma_from(const std::vector<Line>& lines, std::size_t first) {
  for (std::size_t call = first; call < lines.size() && !lines[call].ends_function(); ++call) {
    std::optional<std::string> name = wmma_operand(lines[call].tokens);
    for (std::size_t i = call; name && i-- > 0 && !lines[i].ends_function();) {
      if (declares_local_array(lines[i], *name)) return static_cast<int>(call) + 1;
      name = source_of(*name, lines[i].tokens);
    }
  }
  return std::nullopt;
}

}  // namespace

bool may_mean_nan(const Function& function, const SourceMap& places) {
  std::map<std::string, std::size_t> last_lines;
  for (const Instruction& each : function.code) {
    const SourceLine& where = places[each.place].line;
    if (where.line == 0) continue;
    last_lines[where.file] = std::max<std::size_t>(last_lines[where.file], where.line);
  }
  for (const auto& [file, last] : last_lines) {
    std::vector<Line> lines = read_lines(file);
    if (lines.size() < last) return true;
    lines.resize(last);
    if (std::any_of(lines.begin(), lines.end(), names_nan)) return true;
  }
  return last_lines.empty();
}

std::optional<SourceLine> find_wmma_on_local_array(const Function& function, SourceLine after) {
  if (after.line != 0) {
    const std::optional<int> line = find_wmma_from(read_lines(after.file), after.line - 1);
    return line ? std::optional(SourceLine{after.file, *line}) : std::nullopt;
  }
  // Nothing is left of the function but the trap.
  std::string name = function.name.substr(0, function.name.find('<'));
  name.erase(0, name.rfind(':') + 1);
  for (const auto& [number, file] : function.module->files) {
    const std::vector<Line> lines = read_lines(file);
    for (std::size_t i = 0; i < lines.size(); ++i) {
      if (lines[i].indented || !lines[i].has(name.c_str())) continue;
      if (const std::optional<int> line = find_wmma_from(lines, i)) return SourceLine{file, *line};
    }
  }
  return std::nullopt;
}

}  // namespace warpsim
