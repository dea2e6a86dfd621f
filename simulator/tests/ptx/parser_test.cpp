// What the parser makes of good text, what it says of bad, and seeded properties of both.
#define DOCTEST_CONFIG_IMPLEMENT_WITH_MAIN
#define DOCTEST_CONFIG_SUPER_FAST_ASSERTS
#include "ptx/parser.h"

#include <doctest/doctest.h>

#include <algorithm>
#include <array>
#include <bitset>
#include <cstring>
#include <sstream>

#include "exercise.h"
#include "mutation.h"

namespace warpsim::test {
namespace {

using Bytes = std::vector<std::uint8_t>;

const std::string kHeader = ".version 8.0\n.target sm_80\n";

std::string specimen() { return read_text(SPECIMEN); }

template <class Named>
const Named& named(const std::vector<Named>& all, const std::string& name) {
  const auto found =
      std::find_if(all.begin(), all.end(), [&](const Named& each) { return each.name == name; });
  REQUIRE(found != all.end());
  return *found;
}

std::uint64_t value_of(const std::string& type, const std::string& expression) {
  const ptx::Module module = ptx::parse(kHeader + ".global ." + type + " x = " + expression + ";");
  const Bytes& bytes = module.variables.at(0).initial;
  std::uint64_t value = 0;
  std::memcpy(&value, bytes.data(), bytes.size());
  return value;
}

void write(std::ostream& out, const ptx::Operand& operand) {
  out << '(' << static_cast<int>(operand.kind) << operand.negated << operand.name << ' '
      << operand.bits << ' ' << operand.offset;
  for (const ptx::Operand& item : operand.items) write(out, item);
  out << ')';
}

std::string instructions_of(const ptx::Module& module) {
  std::ostringstream out;
  for (const ptx::Function& function : module.functions) {
    for (const ptx::Instruction& each : function.body) {
      if (each.guard) write(out, *each.guard);
      out << each.scope << ' ' << each.location << each.opcode;
      for (const std::string& modifier : each.modifiers) out << '.' << modifier;
      for (const ptx::Operand& operand : each.operands) write(out, operand);
    }
  }
  return out.str();
}

TEST_CASE("variables get their sizes, values and addresses") {
  const auto variables = ptx::parse(specimen()).variables;
  const ptx::Variable& grid = named(variables, "grid");
  CHECK(grid.bytes == 24);
  CHECK(grid.initial ==
        Bytes{1, 0, 0, 0, 254, 255, 255, 255, 0, 0, 0, 0, 4, 0, 0, 0, 5, 0, 0, 0, 6, 0, 0, 0});
  CHECK(named(variables, "halves").initial == Bytes{0, 0, 0, 0x3F, 0, 0, 0xC0, 0x3F});
  CHECK(named(variables, "pair").initial == Bytes{19, 0, 0, 0, 8, 0, 0, 0});
  CHECK(named(variables, "pair").is_managed);
  CHECK(named(variables, "dynamic").bytes == 0);
  CHECK(named(variables, "pointers").relocations.at(0).addend == 4);
  CHECK(named(variables, "pointers").relocations.at(1).symbol == "twice");
  CHECK(named(variables, "packed").relocations.at(1).byte == 1);
}

TEST_CASE("functions get their limits, aliases and source lines") {
  const ptx::Module module = ptx::parse(specimen());
  CHECK(module.target == 80);
  CHECK(module.files.at(2) == "a b\303\251.h");
  CHECK(named(module.functions, "control").max_threads == 128);
  CHECK(named(module.functions, "together").required_threads == std::vector<unsigned>{64});
  CHECK(named(module.functions, "doubled").body.size() == 4);
  CHECK_FALSE(named(module.functions, "vprintf").is_defined);
  const auto inlined =
      module.locations.at(named(module.functions, "arithmetic").body.back().location);
  CHECK(inlined.line == 7);
  CHECK(module.locations.at(inlined.inlined_at).line == 20);
}

TEST_CASE("the specimen runs to its end, so that its mutants reach the interpreter") {
  const Exercise result = exercise(specimen());
  CHECK(result.printed == "-2\n");
  REQUIRE(result.launches.size() == 6);
  for (const LaunchResult& launch : result.launches) {
    CHECK(launch.outcome == LaunchResult::Outcome::kCompleted);
  }
}

TEST_CASE("bad text is refused with its line and the cause") {
  const std::pair<std::string, std::string> cases[] = {
      {".global .b8 x[2] = {1, 2, 3};", "too many initial values for `x`"},
      {".global .b64 x[1 << 60];", "`x` is too large"},
      {".global .align 3 .b8 x;", "power of two"},
      {".global .b8 x = 1 / 0;", "division by zero"},
      {".global .b64 x = 18446744073709551616;", "expected a number"},
      {".global .b8 x[2][1 << 40] = {{1}, {2}};", "far more memory"},
      {".global .b8 x = " + std::string(100'000, '('), "nested more than"},
      {".entry k " + std::string(100'000, '{'), "nested more than"},
      {".entry k { a: a: ret; }", "`a` is defined twice"},
      {".entry k { ld.v2.b8 {{a, b}, c}, [d]; }", "cannot hold another"},
      {".entry k { mov.b32 a, {}; }", "expected a name or a number"},
      {".entry k { ret", "found the end of the text"},
      {".file 1 \"name", "never closed"},
      {"/* comment", "never closed"},
  };
  for (const auto& each : cases) {
    const std::string refusal = exercise(kHeader + each.first).refusal;
    CAPTURE(refusal);
    CHECK(refusal.find("line 3 of the PTX") == 0);
    CHECK(refusal.find(each.second) != std::string::npos);
  }
}

TEST_CASE("a number reads back in every notation") {
  Random random(1);
  for (int i = 0; i < 200; ++i) {
    const std::uint64_t value = random() >> (i % 64);
    std::ostringstream hexadecimal, octal, decimal;
    hexadecimal << "0x" << std::hex << value;
    octal << '0' << std::oct << value << 'U';
    CHECK(value_of("u64", std::to_string(value)) == value);
    CHECK(value_of("s64", "-" + std::to_string(value)) == 0 - value);
    CHECK(value_of("u64", hexadecimal.str()) == value);
    CHECK(value_of("u64", octal.str()) == value);
    CHECK(value_of("u64", "0b" + std::bitset<64>(value).to_string()) == value);

    const std::uint64_t bits = (random() >> 2) | std::uint64_t{1} << 52;  // a normal number
    double real = 0;
    std::memcpy(&real, &bits, sizeof real);
    decimal.precision(17);
    decimal << std::scientific << real;
    CHECK(value_of("f64", decimal.str()) == bits);
  }
}

TEST_CASE("operators bind as in C") {
  Random random(2);
  for (int i = 0; i < 200; ++i) {
    const auto draw = [&] { return static_cast<std::int64_t>(random() % 1000) + 1; };
    const std::int64_t a = draw(), b = draw(), c = draw(), d = draw() % 8;
    std::ostringstream text;
    text << a << " - " << b << " * " << c << " / 7 - " << a << " >> " << d << " ^ " << b << " & ~"
         << c << " | " << a << " < " << b;
    const std::int64_t expected = (((a - b * c / 7 - a) >> d) ^ (b & ~c)) | (a < b ? 1 : 0);
    CHECK(value_of("s64", text.str()) == static_cast<std::uint64_t>(expected));
  }
}

TEST_CASE("blanks, comments and line endings change nothing") {
  constexpr std::array kBlanks = {" ", "\t\t", "\r\n", " /* ; } */ ", " // \" {\n"};
  const std::string text = specimen().substr(specimen().find(".version"));
  const std::string expected = instructions_of(ptx::parse(text));
  Random random(3);
  for (int i = 0; i < 50; ++i) {
    std::string spaced;
    for (const char c : text) {
      spaced += c;
      if (c == ',' || c == ';' || c == '[') spaced += kBlanks[random() % kBlanks.size()];
    }
    CHECK(instructions_of(ptx::parse(spaced)) == expected);
  }
}

TEST_CASE("text that is cut short inside a function is refused") {
  const std::string text = specimen();
  const std::size_t end = text.find("\n}", text.find(".entry control"));
  for (std::size_t size = text.find(".entry control"); size <= end; ++size) {
    CAPTURE(size);
    CHECK_THROWS_AS(ptx::parse(text.substr(0, size)), ptx::ParseError);
  }
}

TEST_CASE("random bytes get a short, printable message") {
  Random random(4);
  for (int i = 0; i < 500; ++i) {
    std::string noise(200, ' ');
    for (char& c : noise) c = static_cast<char>(random());
    const std::string refusal = exercise(kHeader + ".entry k {" + noise).refusal;
    CHECK(refusal.find("of the PTX: ") != std::string::npos);
    CHECK(refusal.size() < 160);
    CHECK(std::all_of(refusal.begin(), refusal.end(), [](char c) { return c >= ' ' && c <= '~'; }));
  }
}

}  // namespace
}  // namespace warpsim::test
