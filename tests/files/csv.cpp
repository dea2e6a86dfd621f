// The CSV reader and writer, on files as people save them and on seeded random ones.
#include "common/files/csv.h"

#include <doctest/doctest.h>

#include <algorithm>
#include <cmath>
#include <random>

#include "common/files/files.h"

using namespace warpwise;

namespace {

using Numbers = std::vector<double>;
using Names = std::vector<std::string>;

Table parsed(const std::string& text, const CsvFormat& format = {}) {
  return parse_csv(text, "in.csv", format);
}

void check_refusal(const std::string& text, const std::string& wanted,
                   const CsvFormat& format = {}) {
  CAPTURE(text);
  CHECK_THROWS_WITH_AS(parsed(text, format), doctest::Contains(wanted.c_str()), UserError);
}

template <typename T>
T one_of(std::mt19937& random, std::initializer_list<T> choices) {
  return choices.begin()[random() % choices.size()];
}

Table random_table(std::mt19937& random) {
  Table table;
  table.columns = 1 + random() % 5;
  table.values.resize(table.columns * (1 + random() % 6));
  for (double& value : table.values) {
    value =
        std::ldexp(static_cast<double>(random()) - 0x1p31, static_cast<int>(random() % 200) - 130);
  }
  if (random() % 2 == 0) return table;
  for (std::size_t column = 0; column < table.columns; ++column) {
    table.names.push_back(one_of(random, {"x", "a, b", "say \"c\"", "größe; m", "d|e\tf"}) +
                          std::to_string(column));
  }
  return table;
}

CsvFormat random_format(std::mt19937& random) {
  return {one_of(random, {',', ';', '\t', '|', ' '}), random() % 2 == 0, {}, {}};
}

// The same rows as some program might save them. `lines` gets the line of each.
std::string untidy(const std::string& text, char separator, std::mt19937& random,
                   std::vector<int>& lines) {
  const std::string ending = one_of(random, {"\n", "\r\n", "\r"});
  std::string saved = one_of(random, {"", "\xEF\xBB\xBF"});
  int line = 1;
  for (std::size_t begin = 0, end = 0; (end = text.find('\n', begin)) != std::string::npos;
       begin = end + 1) {
    for (; random() % 3 == 0; ++line)
      saved += std::string(random() % 3, one_of(random, {' ', separator})) + ending;
    saved += text.substr(begin, end - begin);
    if (end + 1 < text.size() || random() % 2 == 0) saved += ending;
    lines.push_back(line++);
  }
  return saved;
}

}  // namespace

TEST_CASE("csv: numbers as programs write them") {
  const Table table = parsed(" x , \"y\"\n+1, -.5\n\"2.\",1E3\n");
  CHECK(table.names == Names{"x", "y"});
  CHECK(table.values == Numbers{1, -0.5, 2, 1000});
}

TEST_CASE("csv: columns are ignored by name or by number") {
  CHECK(parsed(",x,who\n0,5,Ann\n1,6,\n", {',', false, {}, {"1", "who"}}).values == Numbers{5, 6});
  CHECK(parsed("5,Ann\n6,Bo\n", {',', false, {}, {"2"}}).values == Numbers{5, 6});
  check_refusal("x,y\n1,2\n", "no column 'z'", {',', false, {}, {"z"}});
  check_refusal("x,y\n1,2\n", "no column '3'", {',', false, {}, {"3"}});
  check_refusal("x\n1\n", "every column is ignored", {',', false, {}, {"x"}});
}

TEST_CASE("csv: a column that is ignored by its name shows that the first row is names") {
  const Table table = parsed("country,2019,2020\nA,1,2\n", {',', false, {}, {"country"}});
  CHECK(table.names == Names{"2019", "2020"});
  CHECK(table.values == Numbers{1, 2});
}

TEST_CASE("csv: a decimal comma never separates values") {
  const CsvFormat commas = {',', true, {}, {}};
  const Table table = parsed("1,5\r\n2\r\n-3,25\r\n", commas);
  CHECK(table.columns == 1);
  CHECK(table.values == Numbers{1.5, 2, -3.25});
  CHECK(parsed("price\n1,5\n", commas).values == Numbers{1.5});
  CHECK(parsed("\"1,5\",2\n", commas).values == Numbers{1.5, 2});
  CHECK(parsed(to_csv({2, {}, {1, 5}, {}}, commas), commas).values == Numbers{1, 5});
  check_refusal("1,5,2,5\n", "in.csv:1: '1,5,2,5' has commas between its values", commas);
  check_refusal("x,y\n1,5\n", "has commas between its values", commas);
  check_refusal("1,5;2,5\n", "give --separator ';'", commas);
}

TEST_CASE("csv: a refusal of a line in GBK names the encoding") {
  const std::string text = "\xB9\xFA\xBC\xD2,x\n\xD6\xD0\xB9\xFA,1\n";
  check_refusal(text, "'. This line is not UTF-8. If the file is GBK", {',', false, {}, {"国家"}});
  check_refusal(text, "GBK");
  CHECK(parsed(text, {',', false, {}, {"1"}}).values == Numbers{1});
}

TEST_CASE("csv: a first row that could be either is not guessed") {
  for (const char* first : {"x,2020", "1,oops", "0,1", "NA,NA"}) {
    check_refusal(std::string(first) + "\n3,4\n", "in.csv:1: this row could be names or data");
    CHECK(parsed(std::string(first) + "\n3,4\n", {',', false, true, {}}).values == Numbers{3, 4});
  }
  CHECK(parsed("0,1\n3,4\n", {',', false, false, {}}).values == Numbers{0, 1, 3, 4});
  check_refusal("1.2x\n3\n", "in.csv:1: '1.2x' in column 1 is not a number");
  check_refusal("nan,NaN\n3,4\n", "in.csv:1: 'nan' in column 1");
}

TEST_CASE("csv: each fault is named, with its line") {
  check_refusal("x,y\n1,2\n3\n", "in.csv:3: this row has 1 value, but line 1 has 2");
  check_refusal("1,2\n3,4,5\n", "in.csv:2: this row has 3 values");
  check_refusal("1,2\n\n3,NaN\n", "in.csv:3: 'NaN' in column 2 is not a number");
  check_refusal("1,2\n3,\n", "in.csv:2: column 2 is empty");
  check_refusal("1,2\n-inf,4\n", "in.csv:2: '-inf' in column 1 is too large");
  check_refusal("\"x\nin m\",y\n1,a\n", "in.csv:3: 'a' in column 2");
  check_refusal("1,2\n3,\"4\n5,6\n", "in.csv:2: a quotation mark");
  check_refusal("1,2\n\"1,234\",4\n", "in.csv:2: '1,234' in column 1 has a comma");
  check_refusal("1,5;1.234\n", "has a point", {';', true, {}, {}});
  check_refusal("My data\nx,y\n1,2\n", "If that is a title");
  check_refusal(",x\n0,5\n", "give --ignore 1");
  check_refusal("x,y\n", "followed by no numbers");
  check_refusal("\n,\n", "in.csv is empty");
  check_refusal(std::string("\xFF\xFEx\0", 4), "UTF-16");
  check_refusal("1" + std::string(kMostCsvColumns, ','), "too many columns");
  check_refusal("1\n\x1b[2J\n", "' [2J'");
}

TEST_CASE("csv: names stay text in a spreadsheet") {
  const Table table = {6, {"=1+1", "+a", "-b", "@c", "\t=d", "e\",=f"}, {-1, 2, 3, 4, 5, 0.5}, {}};
  CHECK(to_csv(table, {}) ==
        "\"'=1+1\",\"'+a\",\"'-b\",\"'@c\",\"'\t=d\",\"e\"\",=f\"\n-1,2,3,4,5,0.5\n");
}

TEST_CASE("csv: any table, saved any way, reads back exactly") {
  std::mt19937 random(1);
  for (int trial = 0; trial < 500; ++trial) {
    const Table table = random_table(random);
    const CsvFormat format = random_format(random);
    std::vector<int> lines;
    const std::string text = untidy(to_csv(table, format), format.separator, random, lines);
    if (!table.names.empty()) lines.erase(lines.begin());
    CAPTURE(text);
    const Table read = parsed(text, format);
    CHECK(read.values == table.values);
    CHECK(read.names == table.names);
    CHECK(read.lines == lines);
  }
}

TEST_CASE("csv: another separator is named, and never misread") {
  std::mt19937 random(2);
  for (int trial = 0; trial < 500; ++trial) {
    const Table table = random_table(random);
    const CsvFormat format = random_format(random);
    if (table.columns == 1 || format.separator == ',') continue;
    check_refusal(to_csv(table, format), "--separator");
  }
}

TEST_CASE("csv: a spoiled row is refused at its line") {
  std::mt19937 random(3);
  for (int trial = 0; trial < 500; ++trial) {
    const Table table = random_table(random);
    std::string row = one_of(random, {"nan", "-inf", "n/a", "1e999", "1.2.3", "0x10", "7%", "1,1"});
    for (std::size_t column = 1; column < table.columns; ++column)
      row = random() % 2 ? "1," + row : row + ",1";
    std::vector<int> lines;
    const std::string text = untidy(to_csv(table, {}) + row + "\n", ',', random, lines);
    check_refusal(text, "in.csv:" + std::to_string(lines.back()) + ": ");
  }
}

TEST_CASE("csv: any bytes give finite numbers or a message") {
  std::mt19937 random(4);
  int accepted = 0;
  for (int trial = 0; trial < 5000; ++trial) {
    std::string text;
    for (auto parts = random() % 12; parts > 0; --parts) {
      text += one_of(random, {"1", "2", "7", ",", "\n", "\n", "\r", ";", "\"", " ", ".", "-", "e",
                              "nan", "\xFF"});
    }
    CAPTURE(text);
    try {
      const Table table = parsed(text, random_format(random));
      CHECK(table.values.size() == table.lines.size() * table.columns);
      CHECK(std::all_of(table.values.begin(), table.values.end(),
                        [](double value) { return std::isfinite(value); }));
      ++accepted;
    } catch (const UserError& error) {
      CHECK(std::string(error.what()).rfind("in.csv", 0) == 0);
    }
  }
  CHECK(accepted > 100);
}
