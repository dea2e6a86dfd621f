// A source's bytes as an editor saved them, and what in them would mislead the compiler.
#include <algorithm>
#include <cerrno>
#include <cstring>
#include <fstream>
#include <sstream>
#include <string_view>

#include "common/compile/compile.h"
#include "common/support/text.h"

namespace warpwise {
namespace {

constexpr std::string_view kByteOrderMark = "\xEF\xBB\xBF";

// What a Chinese input method types in place of C++'s punctuation, or a web page holds.
struct LookAlike {
  std::string utf8, gbk, meant;
};

std::vector<LookAlike> look_alikes() {
  std::vector<LookAlike> all = {
      {"\u3000", "\xA1\xA1", " "}, {"\u00A0", "", " "},     {"。", "\xA1\xA3", "."},
      {"、", "\xA1\xA2", ","},     {"‘", "\xA1\xAE", "'"},  {"’", "\xA1\xAF", "'"},
      {"“", "\xA1\xB0", "\""},     {"”", "\xA1\xB1", "\""}, {"《", "\xA1\xB6", "<"},
      {"》", "\xA1\xB7", ">"},     {"【", "\xA1\xBE", "["}, {"】", "\xA1\xBF", "]"},
      {"—", "\xA1\xAA", "-"},      {"–", "\xA8\x43", "-"},  {"−", "", "-"},
      {"×", "\xA1\xC1", "*"}};
  // Both encodings hold a full-width twin of ASCII, in its order: from U+FF01, and from A3 A1.
  const auto byte = [](int value) { return static_cast<char>(value); };
  for (int ascii = '!'; ascii <= '~'; ++ascii) {
    const int place = ascii - ' ';
    all.push_back({{'\xEF', byte(0xBC + place / 64), byte(0x80 + place % 64)},
                   {'\xA3', byte(0x80 + ascii)},
                   {byte(ascii)}});
  }
  return all;
}

bool is_ascii(char byte) { return static_cast<unsigned char>(byte) < 0x80; }

bool starts_with(std::string_view text, std::string_view start) {
  return !start.empty() && text.substr(0, start.size()) == start;
}

// How long the comment, the literal or the one character is that the text starts with.
std::size_t piece_length(std::string_view text) {
  if (starts_with(text, "//")) return std::min(text.find('\n'), text.size());
  if (starts_with(text, "/*")) return std::min(text.find("*/", 2), text.size()) + 2;
  std::size_t end = 1;
  if (text[0] == '"' || text[0] == '\'') {
    while (end < text.size() && text[end] != text[0] && text[end] != '\n') {
      end += text[end] == '\\' ? 2 : 1;
    }
    return end + 1;
  }
  if (is_ascii(text[0])) return 1;
  const auto continues = [&](std::size_t at) {
    return at < text.size() && (text[at] & 0xC0) == 0x80;
  };
  return (text[0] & 0xF0) == 0xE0 && continues(1) && continues(2) ? 3 : 2;
}

std::string explain(const LookAlike& found, const std::string& place) {
  if (found.meant == " ") {
    return place + " has a wide or non-breaking space, which C++ does not take for a space.\n" +
           "Retype the line's spaces, with your input method set to English.";
  }
  return place + " has `" + found.utf8 + "` where C++ needs `" + found.meant +
         "`. They only look alike.\nRetype it, with your input method set to English.";
}

}  // namespace

void write_file(const Path& file, const std::string& content) {
  if (!(std::ofstream(file, std::ios::binary) << content << std::flush)) {
    throw SetupError("cannot write " + file.string() + ": " + std::strerror(errno));
  }
}

std::optional<Problem> unreadable(const std::string& source) {
  if (source.find_first_not_of(" \t\r\n") == std::string::npos) {
    return Problem{"its file is empty", "Has your editor saved it?"};
  }
  if (source.find('\0') != std::string::npos) {
    return Problem{"is not saved as UTF-8",
                   "nvcc cannot read UTF-16, which some editors call Unicode. Save the file as "
                   "UTF-8."};
  }
  return std::nullopt;
}

std::string explain_look_alike(const std::string& source, const Path& file) {
  const std::vector<LookAlike> known = look_alikes();
  const std::string_view text = source;
  for (std::size_t at = 0; at < text.size(); at += piece_length(text.substr(at))) {
    if (is_ascii(text[at])) continue;
    for (const LookAlike& each : known) {
      if (starts_with(text.substr(at), each.utf8) || starts_with(text.substr(at), each.gbk)) {
        const auto line = 1 + std::count(text.begin(), text.begin() + at, '\n');
        return explain(each, file.filename().string() + ":" + std::to_string(line));
      }
    }
  }
  return "";
}

std::optional<Mended> mend_comments(const std::string& source, const Path& file,
                                    const Path& folder) {
  std::istringstream lines(
      source.substr(starts_with(source, kByteOrderMark) ? kByteOrderMark.size() : 0));
  std::string mended;
  int number = 0, first = 0;
  for (std::string line; std::getline(lines, line); mended += line + '\n') {
    ++number;
    const std::size_t last = line.find_last_not_of(" \t\r");
    if (line.find("//") < last && line[last] == '\\' && !is_ascii(line[last - 1])) {
      line[last] = '?';
      if (first == 0) first = number;
    }
  }
  if (first == 0) return std::nullopt;

  const Path copy = folder / file.filename();
  create_directories(folder);
  std::ostringstream origin;  // A path is written in quotes, with C's escapes.
  origin << "#line 1 " << file << '\n';
  write_file(copy, origin.str() + mended);
  return Mended{copy, format("%s:%d: warning: in GBK, this comment's last character ends in a "
                             "backslash, so nvcc\nwould drop the next line. It was graded as you "
                             "meant it. For nvcc itself, save it as UTF-8.\n",
                             file.filename().c_str(), first)};
}

}  // namespace warpwise
