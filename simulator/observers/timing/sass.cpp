#include "observers/timing/sass.h"

#include <algorithm>
#include <charconv>

namespace warpsim::timing {
namespace {

constexpr auto kNotFound = std::string_view::npos;

bool starts_with(std::string_view text, std::string_view start) {
  return text.substr(0, start.size()) == start;
}

std::string_view trimmed(std::string_view text) {
  const std::size_t first = text.find_first_not_of(" \t\r");
  if (first == kNotFound) return {};
  return text.substr(first, text.find_last_not_of(" \t\r") + 1 - first);
}

// Removes all up to the first of `separators`, and that too.
std::string_view take_until(std::string_view& text, std::string_view separators) {
  const std::size_t end = std::min(text.find_first_of(separators), text.size());
  const std::string_view taken = text.substr(0, end);
  text.remove_prefix(std::min(end + 1, text.size()));
  return trimmed(taken);
}

std::uint64_t number_after(std::string_view text, std::string_view prefix, int base) {
  std::uint64_t number = 0;
  if (const std::size_t at = text.rfind(prefix); at != kNotFound) {
    std::from_chars(text.data() + at + prefix.size(), text.data() + text.size(), number, base);
  }
  return number;
}

Control control_in(std::uint64_t upper_word) {
  const auto field = [&](unsigned first, unsigned bits) {
    return static_cast<std::uint8_t>(upper_word >> first & ((1U << bits) - 1));
  };
  return {std::max<std::uint8_t>(field(41, 4), 1), field(46, 3), field(49, 3), field(52, 6)};
}

SassInstruction instruction_in(std::string_view text) {
  SassInstruction instruction;
  instruction.text = text;
  if (starts_with(text, "@")) {
    take_until(text, " ");
    instruction.guarded = true;
  }
  std::string_view name = take_until(text, " ");
  instruction.opcode = take_until(name, ".");
  if (starts_with(instruction.text, "@!PT ")) instruction.opcode = "NOP";  // it never has a lane
  while (!name.empty()) instruction.modifiers.emplace_back(take_until(name, "."));
  while (!text.empty()) instruction.operands.emplace_back(take_until(text, ","));
  return instruction;
}

using Labels = std::map<std::string, std::uint32_t, std::less<>>;

// A label stands as `(name), or in the list of an indirect branch's targets.
void resolve(Sass& code, const Labels& labels) {
  for (SassInstruction& instruction : code) {
    for (std::string_view rest = instruction.text; !rest.empty();) {
      const std::string_view word = take_until(rest, " ,()\"");
      const auto label = labels.find(word);
      if (label == labels.end() || label->second >= code.size()) continue;
      instruction.targets.push_back(label->second);
      instruction.calls_helper = starts_with(word, "$__internal");
    }
  }
}

}  // namespace

bool SassInstruction::has(std::string_view modifier) const {
  return std::find(modifiers.begin(), modifiers.end(), modifier) != modifiers.end();
}

std::map<std::string, Sass> read_sass(std::string_view listing) {
  constexpr std::string_view kSection = ".text.";
  std::map<std::string, Sass> kernels;
  std::map<const Sass*, Labels> labels;
  Sass* code = nullptr;
  std::uint32_t ptx_line = 0;
  while (!listing.empty()) {
    std::string_view line = take_until(listing, "\n");
    const bool is_label = !line.empty() && line.back() == ':';
    if (is_label) line.remove_suffix(1);
    if (is_label && starts_with(line, kSection)) {
      code = &kernels[std::string(line.substr(kSection.size()))];
    } else if (code == nullptr) {
      continue;
    } else if (is_label) {
      labels[code].emplace(line, code->size());
    } else if (starts_with(line, "//## File")) {
      ptx_line = number_after(line, ", line ", 10);
    } else if (starts_with(line, "/* 0x")) {
      if (!code->empty()) code->back().control = control_in(number_after(line, "0x", 16));
    } else if (starts_with(line, "/*")) {
      take_until(line, " ");
      code->push_back(instruction_in(take_until(line, ";")));
      code->back().ptx_line = ptx_line;
    }
  }
  for (auto& [name, kernel] : kernels) resolve(kernel, labels[&kernel]);
  return kernels;
}

}  // namespace warpsim::timing
