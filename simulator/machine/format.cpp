#include "machine/format.h"

#include <algorithm>
#include <cstdio>
#include <cstring>
#include <string_view>
#include <vector>

#include "decode/lanes.h"
#include "decode/windows.h"

namespace warpsim {
namespace {

constexpr int kMaxFieldBytes = 1 << 20;
constexpr const char* kGarbage = "?";

template <class T>
std::string print_one(const std::string& specification, T value) {
  const int length = std::snprintf(nullptr, 0, specification.c_str(), value);
  std::string text(std::clamp(length, 0, kMaxFieldBytes), '\0');
  std::snprintf(text.data(), text.size() + 1, specification.c_str(), value);
  return text;
}

bool is_one_of(char letter, std::string_view letters) {
  return letters.find(letter) != std::string_view::npos;
}

// "%-8.2lf"
struct Field {
  [[nodiscard]] std::string text() const { return "%" + layout + size + conversion; }
  [[nodiscard]] bool is_integer() const { return is_one_of(conversion, "diouxX"); }
  [[nodiscard]] bool is_in_c() const { return is_one_of(conversion, "diouxXceEfFgGaAps"); }
  [[nodiscard]] bool is_on_a_gpu() const {
    return is_in_c() && (size.empty() || size == "h" || size == "l" || size == "ll") &&
           layout.find(".*") == std::string::npos && layout.find('\'') == std::string::npos;
  }

  std::string layout, size;
  char conversion = 0;
};

// `at` moves from the percent sign to the field's last letter.
Field parse_field(const std::string& format, std::size_t& at) {
  Field field;
  while (is_one_of(format[++at], "#0- +'.123456789*")) field.layout += format[at];
  for (; is_one_of(format[at], "hlzjtL"); ++at) field.size += format[at];
  field.conversion = format[at];
  return field;
}

// A GPU's driver cuts the format after each field that it knows, and gives each piece with one
// value to the host's printf. What follows the last field is printed as it stands.
class Formatter {
 public:
  Formatter(const ReadValue& read, const ReadString& read_string)
      : read_(read), read_string_(read_string) {}

  Formatted run(const std::string& format) {
    for (std::size_t at = 0; at < format.size(); ++at) {
      if (format[at] != '%') {
        result_.text += format[at];
        continue;
      }
      const std::size_t start = at;
      const Field field = parse_field(format, at);
      if (field.is_on_a_gpu()) {
        print(field);
        continue;
      }
      if (field.is_in_c()) strays_.push_back({field, result_.text.size()});
      if (field.is_in_c() && result_.unknown_field.empty()) result_.unknown_field = field.text();
      result_.text += field.conversion == '%' ? "%" : format.substr(start, at - start + 1);
    }
    return result_;
  }

 private:
  // A field that the driver does not know, and its place in the text.
  struct Stray {
    Field field;
    std::size_t at;
  };

  std::uint64_t next(unsigned bytes) {
    ++result_.arguments;
    offset_ = round_up(offset_, bytes) + bytes;
    return read_(offset_ - bytes, bytes);
  }

  static std::string integer_text(const std::string& layout, const Field& field,
                                  std::uint64_t value) {
    if (field.size.find_first_not_of('h') != std::string::npos) {
      return print_one("%" + layout + "ll" + field.conversion, static_cast<long long>(value));
    }
    return print_one("%" + layout + field.size.substr(0, 2) + field.conversion,
                     static_cast<int>(value));
  }

  // The host's printf gives the piece's value to its first field, and garbage to the others.
  void misprint(const Field& field, std::uint64_t value) {
    result_.text += kGarbage;
    for (; !strays_.empty(); strays_.pop_back()) {
      const auto& [stray, at] = strays_.back();
      const bool gets_value = strays_.size() == 1 && stray.is_integer() && field.is_integer() &&
                              stray.layout.find('*') == std::string::npos;
      result_.text.replace(at, stray.text().size(),
                           gets_value ? integer_text(stray.layout, stray, value) : kGarbage);
    }
  }

  void print(const Field& field) {
    std::string layout;
    for (const char letter : field.layout) {
      layout += letter == '*' ? std::to_string(static_cast<std::int32_t>(next(4)))
                              : std::string(1, letter);
    }
    const bool narrow = field.conversion == 'c' ||
                        (field.is_integer() && field.size.find('l') == std::string::npos);
    const std::uint64_t value = next(narrow ? 4 : 8);
    if (!strays_.empty() || result_.arguments > Formatted::kMaxArguments) {
      return misprint(field, value);
    }
    const std::string plain = "%" + layout + field.conversion;
    if (field.is_integer()) {
      result_.text += integer_text(layout, field, value);
    } else if (field.conversion == 'c') {
      result_.text += print_one(plain, static_cast<int>(value));
    } else if (field.conversion == 'p') {
      result_.text += print_one(plain, bit_cast<void*>(value));
    } else if (field.conversion == 's') {
      result_.text += print_one(plain, read_string_(value).c_str());
    } else {
      result_.text += print_one(plain, bit_cast<double>(value));
    }
  }

  const ReadValue& read_;
  const ReadString& read_string_;
  Formatted result_;
  std::size_t offset_ = 0;
  std::vector<Stray> strays_;  // in the open piece
};

}  // namespace

Formatted format_printf(const std::string& format, const ReadValue& read,
                        const ReadString& read_string) {
  return Formatter(read, read_string).run(format);
}

}  // namespace warpsim
