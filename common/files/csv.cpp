#include "common/files/csv.h"

#include <iconv.h>

#include <algorithm>
#include <array>
#include <cctype>
#include <charconv>
#include <cmath>
#include <set>
#include <utility>

#include "common/files/csv_rows.h"
#include "common/files/files.h"
#include "common/support/text.h"

namespace warpwise {
namespace {

bool holds(const std::string& text, char character) {
  return text.find(character) != std::string::npos;
}

bool is_utf8(std::string text) {
  iconv_t converter = iconv_open("UTF-8", "UTF-8");
  std::string copy(text.size(), '\0');
  char *from = text.data(), *to = copy.data();
  std::size_t unread = text.size(), room = copy.size();
  iconv(converter, &from, &unread, &to, &room);
  iconv_close(converter);
  return unread == 0;
}

// A cell as a message may show it: short, and with nothing that a terminal would act on.
std::string shown_cell(const std::string& cell) {
  constexpr std::size_t kMostShown = 40;
  std::string shown = cell.substr(0, kMostShown);
  if (!is_utf8(shown)) {
    std::replace_if(
        shown.begin(), shown.end(), [](unsigned char c) { return c >= 0x80; }, '?');
  }
  std::replace_if(
      shown.begin(), shown.end(), [](unsigned char c) { return std::iscntrl(c) != 0; }, ' ');
  return "'" + shown + (cell.size() > kMostShown ? "...'" : "'");
}

// Also true of a mistyped number, which must not pass for a column's name.
bool looks_like_number(const std::string& cell) {
  const std::size_t first = cell.find_first_not_of("+-.,");
  return to_number(cell) ||
         (first != std::string::npos && std::isdigit(static_cast<unsigned char>(cell[first])) != 0);
}

class TableBuilder {
 public:
  TableBuilder(const std::string& path, const CsvFormat& format) : path_(path), format_(format) {}

  void add(const CsvRow& row) {
    if (row.cells.size() > kMostCsvColumns) {
      fail(row, "there are too many columns: the limit is " + figure(kMostCsvColumns));
    }
    if (first_.cells.empty() && begin_with(row)) return;
    if (row.cells.size() != first_.cells.size()) fail_as_ragged(row);
    if (table_.values.size() + kept_.size() > kMostCsvNumbers) {
      fail(row, "there are too many numbers: the limit is " + figure(kMostCsvNumbers));
    }
    for (const std::size_t column : kept_) table_.values.push_back(number_at(row, column));
    table_.lines.push_back(row.line);
  }

  Table finish() {
    if (first_.cells.empty()) throw UserError(path_ + " is empty");
    if (table_.values.empty()) fail(first_, "these names are followed by no numbers");
    return std::move(table_);
  }

 private:
  [[noreturn]] void fail(const CsvRow& row, const std::string& message) const {
    const char* encoding =
        std::all_of(row.cells.begin(), row.cells.end(), is_utf8)
            ? ""
            : ". This line is not UTF-8. If the file is GBK, or in another code page, save it as "
              "CSV UTF-8";
    throw UserError(format("%s:%d: ", path_.c_str(), row.line) + message + encoding);
  }

  // A wrong separator shows as many different faults, so each of them asks here first.
  void suspect_separator(const CsvRow& row, const std::string& cell) const {
    const bool only_numbers = cell.find_first_not_of("0123456789+-.,eE ") == std::string::npos;
    const std::pair<char, const char*> others[] = {
        {';', "';'"}, {'\t', "tab"}, {'|', "'|'"}, {',', "','"}, {' ', "space"}};
    for (const auto& [separator, option] : others) {
      if (separator == format_.separator || !holds(cell, separator)) continue;
      if ((separator == ',' || separator == ' ') && !only_numbers) continue;
      fail(row,
           shown_cell(cell) + " seems to be several values. If so, give --separator " + option);
    }
  }

  [[noreturn]] void fail_as_ragged(const CsvRow& row) const {
    const bool title = table_.values.empty() && first_.cells.size() == 1;
    if (title) suspect_separator(first_, first_.cells[0]);
    if (row.cells.size() == 1) suspect_separator(row, row.cells[0]);
    fail(row, format("this row has %zu %s, but line %d has %zu%s", row.cells.size(),
                     row.cells.size() == 1 ? "value" : "values", first_.line, first_.cells.size(),
                     title ? ". If that is a title, remove it" : ""));
  }

  // Returns whether the row is a header.
  bool begin_with(const CsvRow& row) {
    first_ = row;
    choose_columns();
    if (!(format_.header ? *format_.header : ignores_a_name_ || first_is_header())) return false;
    for (const std::size_t column : kept_) table_.names.push_back(row.cells[column]);
    return true;
  }

  void choose_columns() {
    const std::vector<std::string>& cells = first_.cells;
    std::set<std::size_t> ignored;
    for (const std::string& name : format_.ignored) {
      const std::optional<double> number = to_number(name);
      const bool by_number = number && *number >= 1 &&
                             *number <= static_cast<double>(cells.size()) &&
                             *number == std::floor(*number);
      const std::size_t column = by_number
                                     ? static_cast<std::size_t>(*number) - 1
                                     : std::find(cells.begin(), cells.end(), name) - cells.begin();
      if (column == cells.size()) {
        if (cells.size() == 1) suspect_separator(first_, cells[0]);
        fail(first_, "there is no column " + shown_cell(name) + " to ignore in this row, " +
                         "which begins with " + shown_cell(cells[0]));
      }
      ignored.insert(column);
      ignores_a_name_ = ignores_a_name_ || !by_number;
    }
    for (std::size_t column = 0; column < cells.size(); ++column) {
      if (ignored.count(column) == 0) kept_.push_back(column);
    }
    if (kept_.empty()) fail(first_, "every column is ignored");
    table_.columns = kept_.size();
  }

  [[nodiscard]] bool first_is_header() const {
    std::set<std::string> names;
    std::size_t numbers = 0;
    bool counts_up = kept_.size() > 1;  // as pandas names columns that have no names
    for (std::size_t place = 0; place < kept_.size(); ++place) {
      const std::string& cell = first_.cells[kept_[place]];
      if (cell.empty()) {
        fail(first_, format("column %zu is empty in the first row. If it is unused or numbers the "
                            "rows, give --ignore %zu. If this row is a title, remove it",
                            kept_[place] + 1, kept_[place] + 1));
      }
      counts_up = counts_up && cell == std::to_string(place);
      if (looks_like_number(cell)) {
        ++numbers;
      } else {
        names.insert(cell);
      }
    }
    if (names.size() == kept_.size()) return true;
    if (numbers == kept_.size() && !counts_up) return false;
    fail(first_, std::string("this row could be names or data, since it ") +
                     (counts_up     ? "counts up from 0"
                      : numbers > 0 ? "mixes text and numbers"
                                    : "repeats a name") +
                     ". Give --header or --no-header, and --ignore for a column of text");
  }

  [[nodiscard]] double number_at(const CsvRow& row, std::size_t column) const {
    const std::string& cell = row.cells[column];
    std::string plain = cell;
    if (format_.decimal_comma) std::replace(plain.begin(), plain.end(), ',', '.');
    const std::optional<double> value = to_number(plain);
    const bool stray_point = format_.decimal_comma && holds(cell, '.');
    if (value && std::fabs(*value) <= kLargestCsvNumber && !stray_point) return *value;

    const std::string place = format("column %zu", column + 1);
    const std::string or_ignore = format(", or leave the column out with --ignore %zu", column + 1);
    if (cell.empty()) fail(row, place + " is empty. Fill it in, remove the row" + or_ignore);
    const std::string what = shown_cell(cell) + " in " + place;
    if (stray_point && looks_like_number(cell)) {
      fail(row, what + " has a point, but --decimal-comma was given");
    }
    if (value && std::isnan(*value))
      fail(row, what + " is not a number. Replace it, or remove the row");
    if (value) fail(row, what + format(" is too large: the limit is %g", kLargestCsvNumber));
    std::replace(plain.begin(), plain.end(), ',', '.');
    if (to_number(plain)) {
      fail(row, what +
                    " has a comma. For a decimal comma give --decimal-comma, and remove commas "
                    "between thousands");
    }
    suspect_separator(row, cell);
    fail(row, what + " is not a number. Write it like -1234.5" + or_ignore);
  }

  const std::string& path_;
  const CsvFormat& format_;
  CsvRow first_;
  bool ignores_a_name_ = false;  // which shows that the first row is names
  std::vector<std::size_t> kept_;
  Table table_;
};

// With decimal commas and no quotation marks, a comma cannot also separate values. So a row is one
// number, or it could be read in two ways.
CsvRow as_one_column(const CsvRow& row, const std::string& path) {
  std::string cell = row.cells[0];
  for (std::size_t next = 1; next < row.cells.size(); ++next) cell += "," + row.cells[next];
  const bool is_number = row.cells.size() == 2 && to_number(row.cells[0] + "." + row.cells[1]);
  const bool has_separator = cell.find_first_of(";\t| ") != std::string::npos;
  if (row.cells.size() == 1 || is_number || has_separator) return CsvRow{row.line, {cell}};
  throw UserError(format("%s:%d: ", path.c_str(), row.line) + shown_cell(cell) +
                  " has commas between its values, but --decimal-comma was given. Leave that out, "
                  "or put the numbers in quotation marks");
}

std::string name_as_cell(const std::string& name) {
  const std::size_t first = name.find_first_not_of(" \t\r\n");
  const bool formula = first != std::string::npos && holds("=+-@", name[first]);
  std::string cell = formula ? "\"'" : "\"";
  for (const char c : name) cell.append(c == '"' ? 2 : 1, c);
  return cell + '"';
}

}  // namespace

Table parse_csv(const std::string& text, const std::string& path, const CsvFormat& format) {
  if (holds(text, '\0')) {
    throw UserError(path +
                    " is not UTF-8 text. If it is UTF-16 or a workbook, save it as CSV UTF-8");
  }
  constexpr std::string_view kByteOrderMark = "\xEF\xBB\xBF";
  std::string_view rows = text;
  if (rows.substr(0, kByteOrderMark.size()) == kByteOrderMark)
    rows.remove_prefix(kByteOrderMark.size());
  TableBuilder builder(path, format);
  const bool one_column = format.decimal_comma && format.separator == ',' && !holds(text, '"');
  for_each_csv_row(rows, format.separator, path, [&](const CsvRow& row) {
    if (one_column) {
      builder.add(as_one_column(row, path));
    } else {
      builder.add(row);
    }
  });
  return builder.finish();
}

Table read_csv(const std::string& path, const CsvFormat& format) {
  return parse_csv(read_bytes(path, kMostCsvBytes), path, format);
}

std::string to_csv(const Table& table, const CsvFormat& format) {
  std::string text;
  const auto end_cell = [&](std::size_t index) {
    text += (index + 1) % table.columns == 0 ? '\n' : format.separator;
  };
  for (std::size_t index = 0; index < table.names.size(); ++index) {
    text += name_as_cell(table.names[index]);
    end_cell(index);
  }
  for (std::size_t index = 0; index < table.values.size(); ++index) {
    std::array<char, 32> digits{};
    std::to_chars(digits.data(), &digits.back(), table.values[index]);
    std::string cell = digits.data();
    if (format.decimal_comma) std::replace(cell.begin(), cell.end(), '.', ',');
    text += format.decimal_comma && format.separator == ',' ? '"' + cell + '"' : cell;
    end_cell(index);
  }
  return text;
}

Options options_with_csv(int argc, char** argv, std::vector<std::string> valued) {
  valued.insert(valued.end(), {"separator", "ignore"});
  return {argc, argv, valued, {"decimal-comma", "header", "no-header", "help"}};
}

CsvFormat csv_format(const Options& options) {
  std::string separator = options.text("separator", ",");
  if (separator == "tab" || separator == "\\t") separator = "\t";
  if (separator == "space") separator = " ";
  if (separator.size() != 1 || !holds(",;|: \t", separator[0])) {
    throw UserError("--separator takes ',', ';', '|', ':', tab or space, not " +
                    shown_cell(separator));
  }
  if (options.has("header") && options.has("no-header")) {
    throw UserError("give --header or --no-header, not both");
  }
  CsvFormat format = {separator[0], options.has("decimal-comma"), {}, options.all("ignore")};
  if (options.has("header") || options.has("no-header")) format.header = options.has("header");
  return format;
}

}  // namespace warpwise
