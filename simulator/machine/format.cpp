#include "machine/format.h"

#include <algorithm>
#include <cstdio>
#include <cstring>
#include <string_view>

#include "decode/lanes.h"
#include "decode/windows.h"

namespace warpsim {
namespace {

constexpr int kMaxFieldBytes = 1 << 20;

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

}  // namespace

Formatted format_printf(const std::string& format,
                        const std::function<std::uint64_t(std::size_t, unsigned)>& read,
                        const std::function<std::string(std::uint64_t)>& read_string) {
  Formatted result;
  std::size_t offset = 0;
  const auto next = [&](unsigned bytes) {
    ++result.arguments;
    offset = round_up(offset, bytes) + bytes;
    return read(offset - bytes, bytes);
  };
  for (std::size_t at = 0; at < format.size(); ++at) {
    if (format[at] != '%') {
      result.text += format[at];
      continue;
    }
    const std::size_t start = at;
    std::string field = "%";
    while (is_one_of(format[++at], "#0- +.123456789*")) {
      field += format[at] == '*' ? std::to_string(static_cast<std::int32_t>(next(4)))
                                 : std::string(1, format[at]);
    }
    std::string size;
    // A GPU knows no other sizes, and prints "%zu" as it stands.
    for (; is_one_of(format[at], "hl"); ++at) size += format[at];
    const char conversion = format[at];
    if (is_one_of(conversion, "diouxX") && size.find_first_not_of('h') != std::string::npos) {
      result.text += print_one(field + "ll" + conversion, static_cast<long long>(next(8)));
    } else if (is_one_of(conversion, "diouxXc")) {
      field += conversion == 'c' ? "" : size.substr(0, 2);
      result.text += print_one(field + conversion, static_cast<int>(next(4)));
    } else if (is_one_of(conversion, "eEfFgGaA")) {
      result.text += print_one(field + conversion, bit_cast<double>(next(8)));
    } else if (conversion == 'p') {
      result.text += print_one(field + conversion, bit_cast<void*>(next(8)));
    } else if (conversion == 's') {
      result.text += print_one(field + conversion, read_string(next(8)).c_str());
    } else {
      result.text += conversion == '%' ? "%" : format.substr(start, at - start + 1);
    }
  }
  return result;
}

}  // namespace warpsim
