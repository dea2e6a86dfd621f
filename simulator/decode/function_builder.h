// Decodes one function: resolves its names, and collects its instructions.
#pragma once

#include <array>
#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <tuple>
#include <utility>
#include <vector>

#include "decode/function.h"
#include "decode/linker.h"

namespace warpsim {

std::vector<Kernel::Parameter> lay_out_parameters(const ptx::Function& kernel);

class FunctionBuilder {
 public:
  FunctionBuilder(Linker& linker, const ptx::Module& module, const ptx::Function& text);

  Function build();

  // Names are looked up in the scope of the instruction being decoded.
  std::optional<Slot> find_register(const std::string& name);
  // A .b128 register is two of 64 bits, the low one first.
  std::array<Slot, 2> halves_of(const std::string& name);
  // A literal that holds the address of a variable or function, plus `offset`. With `generic`,
  // as cvta would convert it.
  std::optional<Slot> find_address(const std::string& name, std::int64_t offset, bool generic);
  std::optional<Kernel::Parameter> find_kernel_parameter(const std::string& name);
  LocalObject call_parameter(const std::string& name);
  std::uint32_t label(const std::string& name);
  std::vector<std::uint32_t> jump_table(const std::string& name);

  Slot literal(std::uint64_t bits, bool wide, Literal::Base base = Literal::Base::kNone);
  Slot temporary(SlotInfo info);

  void emit(Instruction instruction);
  Function& function() { return function_; }
  Linker& linker() { return linker_; }
  // Of the instruction being decoded.
  [[nodiscard]] const Place& place() const { return linker_.places()[place_]; }

 private:
  const ptx::Variable* find_variable(const std::string& name);
  unsigned local_tag(const ptx::Variable& variable);
  unsigned add_local(LocalObject object);
  void split_stack_frame();
  void decode(const ptx::Instruction& text);
  Instruction refusal(const std::string& what);

  Linker& linker_;
  const ptx::Module& module_;
  const ptx::Function& text_;
  Function function_;
  int scope_ = 0;
  std::uint32_t line_ = 0;
  std::uint32_t place_ = SourceMap::kNowhere;
  std::map<std::pair<const ptx::Variable*, std::string>, Slot> registers_;
  std::map<std::tuple<std::uint64_t, bool, Literal::Base>, Slot> literals_;
  std::map<const ptx::Variable*, unsigned> local_tags_;
  std::map<const ptx::Instruction*, ptx::Instruction> rewritten_;
};

}  // namespace warpsim
