// PTX text as a stream of tokens, with one token of look-ahead.
#pragma once

#include <cstddef>
#include <cstdint>
#include <string>
#include <string_view>

namespace warpsim::ptx {

struct Token {
  enum class Kind : std::uint8_t {
    kEnd,
    kWord,    // ld, %r1, $L__BB0_2
    kDotted,  // .reg, .L2::128B: a directive, a modifier or a component, with its dot
    kNumber,
    kString,  // with its quotes
    kSymbol,  // punctuation or an operator
  };

  Kind kind = Kind::kEnd;
  std::string_view text;
};

// Whatever fails throws ParseError.
class Lexer {
 public:
  // Counts one level of brackets while it lives, so that no text can overflow the stack.
  class Nested {
   public:
    explicit Nested(Lexer& lexer);
    Nested(const Nested&) = delete;
    Nested& operator=(const Nested&) = delete;
    ~Nested() { --lexer_.depth_; }

   private:
    Lexer& lexer_;
  };

  explicit Lexer(std::string_view text);

  [[nodiscard]] const Token& peek() const { return token_; }
  [[nodiscard]] bool at(Token::Kind kind) const { return token_.kind == kind; }
  [[nodiscard]] bool at(std::string_view text) const { return token_.text == text; }
  std::string_view next();
  // From 1. `token` is one that next() gave, and not before the last that was asked about.
  std::uint32_t line_of(std::string_view token);

  bool accept(std::string_view text) {
    if (!at(text)) return false;
    next();
    return true;
  }
  void expect(std::string_view text);
  std::string_view expect(Token::Kind kind, std::string_view what);
  // A string's contents, with its escapes undone.
  std::string expect_string();
  // Drops tokens up to and including `text`.
  void skip_past(std::string_view text);

  [[noreturn]] void expected(std::string_view what) const;
  [[noreturn]] void fail(const std::string& message) const;

 private:
  [[nodiscard]] char char_at(std::size_t index) const {
    return index < text_.size() ? text_[index] : '\0';
  }
  void skip_blanks();
  void skip_word();
  Token::Kind scan();
  void scan_dotted();
  void scan_number();
  void scan_string();
  void scan_symbol();

  std::string_view text_;
  std::size_t start_ = 0;  // of token_
  std::size_t position_ = 0;
  std::size_t counted_ = 0;  // the position whose line is line_
  std::uint32_t line_ = 1;
  unsigned depth_ = 0;
  Token token_;
};

}  // namespace warpsim::ptx
