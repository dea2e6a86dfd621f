// What an instruction family uses to turn one PTX instruction into an Instruction.
#pragma once

#include <cstdint>
#include <initializer_list>
#include <optional>
#include <stdexcept>
#include <string>
#include <string_view>
#include <unordered_map>
#include <vector>

#include "decode/instruction.h"
#include "ptx/module.h"

namespace warpsim {

class FunctionBuilder;

// Thrown while decoding. The instruction then raises `unsupported` if it is ever run.
class Unsupported : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

// A family takes every modifier that it understands. One left over makes the instruction
// unsupported, so that none is ever silently ignored.
class Decoder {
 public:
  Decoder(FunctionBuilder& builder, const ptx::Instruction& text);

  [[nodiscard]] const std::string& opcode() const { return text_.opcode; }
  bool take(std::string_view modifier);
  // The position in `choices` of the first modifier that is one of them.
  std::optional<unsigned> take_one_of(std::initializer_list<std::string_view> choices);
  // Takes every modifier that starts so, such as the cache hints "L2::...".
  void take_all_starting(std::string_view prefix);
  // The first type not yet taken.
  ptx::Type take_type();
  // .global, .shared and so on; kGeneric when there is none.
  ptx::Space take_space();

  [[nodiscard]] std::size_t operand_count() const { return text_.operands.size(); }
  [[nodiscard]] const ptx::Operand& operand(std::size_t index) const;

  // These append to Instruction::in or ::out, a slot for each item of a vector or pair, and two
  // for 128 bits. Literals, special registers, variables' addresses, `!p`, `_` and registers wider
  // than `type` all work.
  void source(const ptx::Operand& operand, ptx::Type type);
  void destination(const ptx::Operand& operand, ptx::Type type);
  void source(std::size_t index, ptx::Type type) { source(operand(index), type); }
  void destination(std::size_t index, ptx::Type type) { destination(operand(index), type); }
  void literal(std::uint64_t bits, ptx::Type type);
  // Appends the base of [base + offset] to Instruction::in, and fills Instruction::memory.
  void address(std::size_t index, ptx::Space space);

  [[nodiscard]] bool is_predicate(Slot slot) const;
  Instruction& instruction() { return instruction_; }
  FunctionBuilder& builder() { return builder_; }
  [[noreturn]] void unsupported() const;

  // Hands the instruction to the builder, with the moves that its operands need around it.
  void finish();

 private:
  Slot source_slot(const ptx::Operand& operand, ptx::Type type);
  Slot named_slot(const ptx::Operand& operand);
  Slot prepare(Instruction instruction, bool wide);

  FunctionBuilder& builder_;
  const ptx::Instruction& text_;
  std::vector<std::string_view> modifiers_;
  Instruction instruction_;
  std::vector<Instruction> before_, after_;
};

// Sets Instruction::run and the operands, or calls unsupported().
using Decode = void (*)(Decoder&);
using OpcodeTable = std::unordered_map<std::string_view, Decode>;

}  // namespace warpsim
