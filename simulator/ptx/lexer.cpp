#include "ptx/lexer.h"

#include <algorithm>
#include <array>

#include "ptx/parser.h"

namespace warpsim::ptx {
namespace {

constexpr unsigned kMaxDepth = 200;
constexpr std::size_t kMaxQuoted = 40;

constexpr bool is_digit(char c) { return c >= '0' && c <= '9'; }

constexpr std::array<bool, 256> kWordCharacters = [] {
  std::array<bool, 256> table{};
  for (char c = 0; c <= 'z'; ++c) {
    table[c] = is_digit(c) || c >= 'a' || (c >= 'A' && c <= 'Z') || c == '_' || c == '$';
  }
  return table;
}();

bool in_word(char c) { return kWordCharacters[static_cast<unsigned char>(c)]; }

bool is_blank(char c) { return c == ' ' || (c >= '\t' && c <= '\r'); }

std::string quoted(std::string_view text) {
  std::string shown(text.substr(0, kMaxQuoted));
  std::replace_if(
      shown.begin(), shown.end(), [](char c) { return c < ' ' || c > '~'; }, '?');
  return "`" + shown + "`";
}

}  // namespace

Lexer::Nested::Nested(Lexer& lexer) : lexer_(lexer) {
  if (lexer.depth_ == kMaxDepth) {
    lexer.fail("nested more than " + std::to_string(kMaxDepth) + " deep");
  }
  ++lexer.depth_;
}

// A fat binary pads its PTX with zeros.
Lexer::Lexer(std::string_view text) : text_(text.substr(0, text.find_last_not_of('\0') + 1)) {
  next();
}

std::string_view Lexer::next() {
  const std::string_view taken = token_.text;
  skip_blanks();
  start_ = position_;
  token_.kind = scan();
  token_.text = text_.substr(start_, position_ - start_);
  return taken;
}

void Lexer::expect(std::string_view text) {
  if (!accept(text)) expected(quoted(text));
}

std::string_view Lexer::expect(Token::Kind kind, std::string_view what) {
  if (!at(kind)) expected(what);
  return next();
}

std::string Lexer::expect_string() {
  const std::string_view text = expect(Token::Kind::kString, "a string");
  const auto octal_at = [&](std::size_t i) { return text[i] >= '0' && text[i] <= '7'; };
  std::string contents;
  for (std::size_t i = 1; i + 1 < text.size();) {
    if (text[i] == '\\' && octal_at(++i)) {
      int code = 0;
      for (int n = 0; n < 3 && octal_at(i); ++n) code = code * 8 + (text[i++] - '0');
      contents += static_cast<char>(code);
    } else {
      contents += text[i++];
    }
  }
  return contents;
}

void Lexer::skip_past(std::string_view text) {
  while (!at(text) && !at(Token::Kind::kEnd)) next();
  expect(text);
}

void Lexer::expected(std::string_view what) const {
  fail("expected " + std::string(what) + ", found " +
       (at(Token::Kind::kEnd) ? "the end of the text" : quoted(token_.text)));
}

std::uint32_t Lexer::line_of(std::string_view token) {
  line_ += std::count(text_.data() + counted_, token.data(), '\n');
  counted_ = token.data() - text_.data();
  return line_;
}

void Lexer::fail(const std::string& message) const {
  const std::string_view before = text_.substr(0, start_);
  const auto line = 1 + std::count(before.begin(), before.end(), '\n');
  throw ParseError("line " + std::to_string(line) + " of the PTX: " + message);
}

void Lexer::skip_blanks() {
  while (true) {
    while (is_blank(char_at(position_))) ++position_;
    if (char_at(position_) != '/') return;
    if (char_at(position_ + 1) == '/') {
      position_ = std::min(text_.find('\n', position_), text_.size());
    } else if (char_at(position_ + 1) == '*') {
      start_ = position_;
      position_ = text_.find("*/", position_ + 2);
      if (position_ == std::string_view::npos) fail("a comment is never closed");
      position_ += 2;
    } else {
      return;
    }
  }
}

void Lexer::skip_word() {
  while (in_word(char_at(position_))) ++position_;
}

Token::Kind Lexer::scan() {
  if (position_ == text_.size()) return Token::Kind::kEnd;
  const char first = text_[position_++];
  const char second = char_at(position_);
  if (is_digit(first)) {
    scan_number();
    return Token::Kind::kNumber;
  }
  if (in_word(first) || (first == '%' && in_word(second) && !is_digit(second))) {
    skip_word();
    return Token::Kind::kWord;
  }
  if (first == '.' && in_word(second)) {
    scan_dotted();
    return Token::Kind::kDotted;
  }
  if (first == '"') {
    scan_string();
    return Token::Kind::kString;
  }
  scan_symbol();
  return Token::Kind::kSymbol;
}

void Lexer::scan_dotted() {
  skip_word();
  while (char_at(position_) == ':' && char_at(position_ + 1) == ':') {
    position_ += 2;
    skip_word();
  }
}

void Lexer::scan_number() {
  while (is_digit(char_at(position_))) ++position_;
  if (char_at(position_) == '.') ++position_;
  while (is_digit(char_at(position_))) ++position_;
  const char mark = char_at(position_);
  const char sign = char_at(position_ + 1);
  if ((mark == 'e' || mark == 'E') && (sign == '+' || sign == '-')) position_ += 2;
  skip_word();
}

void Lexer::scan_string() {
  while (char_at(position_) != '"') {
    if (position_ >= text_.size()) fail("a string is never closed");
    position_ += text_[position_] == '\\' ? 2 : 1;
  }
  ++position_;
}

void Lexer::scan_symbol() {
  const char first = text_[start_];
  const char second = char_at(position_);
  const bool doubled =
      second == first && (first == '<' || first == '>' || first == '&' || first == '|');
  const bool comparison =
      second == '=' && (first == '<' || first == '>' || first == '=' || first == '!');
  if (doubled || comparison) ++position_;
}

}  // namespace warpsim::ptx
