#include "ptx/body.h"

#include <iterator>
#include <map>
#include <string>
#include <utility>

#include "ptx/constant.h"
#include "ptx/stack.h"

namespace warpsim::ptx {
namespace {

using Kind = Operand::Kind;

class BodyParser {
 public:
  BodyParser(Lexer& lexer, LocationTable& locations, Budget& budget, Function& function)
      : lexer_(lexer), locations_(locations), budget_(budget), function_(function) {}

  void parse_scope() {
    const Lexer::Nested nested(lexer_);
    lexer_.expect("{");
    const int parent = std::exchange(scope_, static_cast<int>(function_.scopes.size()));
    function_.scopes.emplace_back().parent = parent;
    while (!lexer_.accept("}")) parse_statement();
    scope_ = parent;
  }

 private:
  Scope& scope() { return function_.scopes[scope_]; }

  void parse_statement() {
    if (lexer_.at(Token::Kind::kWord)) {
      const std::string_view word = lexer_.next();
      return lexer_.accept(":") ? parse_label(word) : parse_instruction(word, std::nullopt);
    }
    if (lexer_.accept(".loc")) return locations_.parse(lexer_);
    if (lexer_.accept("@")) return parse_guarded();
    if (lexer_.at("{")) return parse_scope();
    if (lexer_.at(";") || lexer_.at(".pragma")) return lexer_.skip_past(";");
    const Linkage linkage = parse_linkage(lexer_);
    if (!at_declaration(lexer_)) lexer_.expected("an instruction, a declaration or `}`");
    parse_variables(linkage);
  }

  void parse_variables(Linkage linkage) {
    std::vector<Variable>& variables = scope().variables;
    const std::size_t first = variables.size();
    parse_declaration(lexer_, linkage, budget_, variables);
    for (std::size_t i = first; i < variables.size(); ++i) {
      const std::string& name = variables[i].name;
      const std::size_t dot = name.find('.');
      if (dot == std::string::npos) continue;
      vectors_[{scope_, name.substr(0, dot)}] = name.back() == 'w' ? "xyzw" : "xy";
    }
  }

  void parse_label(std::string_view word) {
    const std::string name(word);
    if (lexer_.at(".callprototype") || lexer_.at(".calltargets")) return lexer_.skip_past(";");
    if (lexer_.accept(".branchtargets")) {
      std::vector<std::string>& targets = scope().branch_targets[name];
      do {
        targets.emplace_back(lexer_.expect(Token::Kind::kWord, "a label"));
      } while (lexer_.accept(","));
      return lexer_.expect(";");
    }
    if (!scope().labels.emplace(name, function_.body.size()).second) {
      lexer_.fail("the label `" + name + "` is defined twice");
    }
  }

  void parse_guarded() {
    Operand guard;
    guard.negated = lexer_.accept("!");
    guard.name = lexer_.expect(Token::Kind::kWord, "a predicate");
    parse_instruction(lexer_.expect(Token::Kind::kWord, "an instruction"), std::move(guard));
  }

  void parse_instruction(std::string_view opcode, std::optional<Operand> guard) {
    Instruction& instruction = function_.body.emplace_back();
    instruction.opcode = opcode;
    instruction.guard = std::move(guard);
    instruction.location = locations_.current();
    instruction.scope = scope_;
    instruction.line = lexer_.line_of(opcode);
    modifiers_.clear();
    while (lexer_.at(Token::Kind::kDotted)) modifiers_.push_back(lexer_.next().substr(1));
    instruction.modifiers.assign(modifiers_.begin(), modifiers_.end());
    if (lexer_.accept(";")) return;
    operands_.clear();
    do {
      const bool is_list = opcode == "call" && lexer_.accept("(");
      operands_.push_back(is_list ? parse_group(Kind::kList, ")") : parse_operand());
    } while (lexer_.accept(","));
    lexer_.expect(";");
    instruction.operands.assign(std::make_move_iterator(operands_.begin()),
                                std::make_move_iterator(operands_.end()));
  }

  Operand parse_operand() {
    Operand first = parse_simple();
    if (!lexer_.accept("|")) return first;
    Operand pair;
    pair.kind = Kind::kPair;
    if (first.kind == Kind::kVector) {  // a sparse texture's `{r, g, b, a}|resident`
      pair.items = std::move(first.items);
    } else {
      pair.items.push_back(std::move(first));
    }
    pair.items.push_back(parse_simple());
    require_flat(pair);
    return pair;
  }

  // The decoder counts on one register or number for each item.
  void require_flat(const Operand& group) const {
    for (const Operand& item : group.items) {
      if (item.kind >= Kind::kAddress) lexer_.fail("a group of operands cannot hold another");
    }
  }

  static bool is_name(const Token& token) {
    return token.kind == Token::Kind::kWord && !is_constant_name(token.text);
  }

  // `!p`, or the `-a` of vmad, as against `!0` and `-1`.
  [[nodiscard]] bool at_negated_name() const {
    if (!lexer_.at("!") && !lexer_.at("-")) return false;
    Lexer ahead = lexer_;
    ahead.next();
    return is_name(ahead.peek());
  }

  Operand parse_simple() {
    if (is_name(lexer_.peek())) return parse_name();
    if (lexer_.accept("[")) return parse_address();
    if (lexer_.accept("{")) return parse_group(Kind::kVector, "}");
    Operand operand;
    if (at_negated_name()) {
      lexer_.next();
      operand = parse_name();
      operand.negated = true;
    } else {
      const Constant constant = parse_constant(lexer_);
      operand.kind = constant.kind;
      operand.bits = constant.bits;
    }
    return operand;
  }

  Operand parse_name() {
    Operand operand;
    operand.name = lexer_.next();
    while (lexer_.at(Token::Kind::kDotted)) operand.name += lexer_.next();
    operand.offset = parse_offset(lexer_);
    if (!vectors_.empty()) expand_vector(operand);
    return operand;
  }

  // Turns the name of a vector register into the list of its components.
  void expand_vector(Operand& operand) const {
    for (int scope = scope_; scope >= 0; scope = function_.scopes[scope].parent) {
      const auto found = vectors_.find({scope, operand.name});
      if (found == vectors_.end()) continue;
      for (const char component : found->second) {
        operand.items.emplace_back().name = operand.name + '.' + component;
      }
      operand.kind = Kind::kVector;
      operand.name.clear();
      return;
    }
  }

  // A texture's sampler and coordinates, as in `[texture, {x, y}]`, become its items.
  Operand parse_address() {
    const Lexer::Nested nested(lexer_);
    Operand address;
    if (is_name(lexer_.peek())) {
      address = parse_name();
    } else {
      address.offset = static_cast<std::int64_t>(parse_constant(lexer_).bits);
    }
    address.kind = Kind::kAddress;
    while (lexer_.accept(",")) address.items.push_back(parse_simple());
    lexer_.expect("]");
    return address;
  }

  Operand parse_group(Kind kind, std::string_view closing) {
    const Lexer::Nested nested(lexer_);
    Operand group;
    group.kind = kind;
    if (kind == Kind::kList && lexer_.accept(closing)) return group;
    do {
      group.items.push_back(parse_simple());
    } while (lexer_.accept(","));
    lexer_.expect(closing);
    require_flat(group);
    return group;
  }

  Lexer& lexer_;
  LocationTable& locations_;
  Budget& budget_;
  Function& function_;
  int scope_ = -1;
  std::map<std::pair<int, std::string>, std::string_view>
      vectors_;  // components, by scope and name
  // Gathered here first, so that an instruction allocates once for each.
  std::vector<std::string_view> modifiers_;
  std::vector<Operand> operands_;
};

}  // namespace

void parse_body(Lexer& lexer, LocationTable& locations, Budget& budget, Function& function) {
  locations.start_function();
  BodyParser(lexer, locations, budget, function).parse_scope();
  lower_stack_instructions(function);
}

}  // namespace warpsim::ptx
