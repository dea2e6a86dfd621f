#include "decode/decoder.h"

#include <algorithm>
#include <utility>

#include "decode/function_builder.h"
#include "decode/lanewise.h"

namespace warpsim {
namespace {

using Kind = ptx::Operand::Kind;

bool is_wide(ptx::Type type) { return ptx::size_of(type) == sizeof(std::uint64_t); }

template <class To, class From>
To resize(From value) {
  return static_cast<To>(value);
}

bool negate(bool value) { return !value; }

Instruction hidden(Handler run, Slot in) {
  Instruction instruction;
  instruction.run = run;
  instruction.in = {in};
  instruction.counted = false;
  return instruction;
}

// PTX ISA, "Constants": a floating-point literal is converted to the type of its instruction.
std::uint64_t literal_bits(const ptx::Operand& operand, ptx::Type type) {
  if (type == ptx::Type::kPred) return operand.bits != 0 ? 1 : 0;
  const bool integer = operand.kind == Kind::kInteger;
  const auto whole = static_cast<std::int64_t>(operand.bits);
  if (type == ptx::Type::kF64 && operand.kind != Kind::kFloat64) {
    const auto single = bit_cast<float>(static_cast<std::uint32_t>(operand.bits));
    return bit_cast<std::uint64_t>(integer ? static_cast<double>(whole) : double{single});
  }
  if (type == ptx::Type::kF32 && integer) return bit_cast<std::uint32_t>(static_cast<float>(whole));
  if (!is_wide(type) && operand.kind == Kind::kFloat64) {
    return bit_cast<std::uint32_t>(static_cast<float>(bit_cast<double>(operand.bits)));
  }
  return operand.bits;
}

}  // namespace

Decoder::Decoder(FunctionBuilder& builder, const ptx::Instruction& text)
    : builder_(builder), text_(text), modifiers_(text.modifiers.begin(), text.modifiers.end()) {}

bool Decoder::take(std::string_view modifier) { return take_one_of({modifier}).has_value(); }

std::optional<unsigned> Decoder::take_one_of(std::initializer_list<std::string_view> choices) {
  for (auto modifier = modifiers_.begin(); modifier != modifiers_.end(); ++modifier) {
    const auto* choice = std::find(choices.begin(), choices.end(), *modifier);
    if (choice == choices.end()) continue;
    modifiers_.erase(modifier);
    return choice - choices.begin();
  }
  return std::nullopt;
}

void Decoder::take_all_starting(std::string_view prefix) {
  const auto starts = [&](std::string_view each) {
    return each.substr(0, prefix.size()) == prefix;
  };
  modifiers_.erase(std::remove_if(modifiers_.begin(), modifiers_.end(), starts), modifiers_.end());
}

ptx::Type Decoder::take_type() {
  for (auto modifier = modifiers_.begin(); modifier != modifiers_.end(); ++modifier) {
    if (const auto type = ptx::type_named(*modifier)) {
      modifiers_.erase(modifier);
      return *type;
    }
  }
  unsupported();
}

ptx::Space Decoder::take_space() {
  using ptx::Space;
  if (take("global")) return Space::kGlobal;
  if (const auto shared = take_one_of({"shared::cluster", "shared", "shared::cta"})) {
    instruction_.memory.own_block_only = *shared != 0;
    return Space::kShared;
  }
  if (take("local")) return Space::kLocal;
  if (take("const")) return Space::kConst;
  return take_one_of({"param", "param::entry", "param::func"}) ? Space::kParam : Space::kGeneric;
}

const ptx::Operand& Decoder::operand(std::size_t index) const {
  if (index >= operand_count()) unsupported();
  return text_.operands[index];
}

bool Decoder::is_predicate(Slot slot) const { return builder_.function().slots[slot].predicate; }

void Decoder::unsupported() const {
  std::string name = text_.opcode;
  for (const std::string& modifier : text_.modifiers) name += "." + modifier;
  throw Unsupported("the instruction `" + name + "`");
}

// Runs `instruction` before the one being decoded, into a new register.
Slot Decoder::prepare(Instruction instruction, bool wide) {
  instruction.out = {builder_.temporary({wide})};
  before_.push_back(std::move(instruction));
  return before_.back().out[0];
}

Slot Decoder::named_slot(const ptx::Operand& operand) {
  if (const auto slot = builder_.find_register(operand.name)) {
    return operand.negated ? prepare(hidden(kLanewise<negate>, *slot), false) : *slot;
  }
  if (const auto slot = builder_.find_address(operand.name, operand.offset, false)) return *slot;
  if (operand.name == "%reserved_smem_offset_1") {
    return builder_.literal(builder_.linker().reserved_shared_address(), false);
  }
  const auto& specials = builder_.linker().instructions().special_registers;
  if (const auto special = specials.find(operand.name); special != specials.end()) {
    return prepare(special->second.read, special->second.wide);
  }
  throw Unsupported("the operand `" + operand.name + "`");
}

Slot Decoder::source_slot(const ptx::Operand& operand, ptx::Type type) {
  if (ptx::size_of(type) > sizeof(std::uint64_t)) unsupported();
  if (operand.kind == Kind::kInteger || operand.kind == Kind::kFloat32 ||
      operand.kind == Kind::kFloat64) {
    return builder_.literal(literal_bits(operand, type), is_wide(type));
  }
  if (operand.kind != Kind::kName) unsupported();
  const Slot slot = named_slot(operand);
  if (builder_.function().slots[slot].wide == is_wide(type)) return slot;
  Instruction copy = hidden(is_wide(type) ? kLanewise<resize<std::uint64_t, std::uint32_t>>
                                          : kLanewise<resize<std::uint32_t, std::uint64_t>>,
                            slot);
  copy.is_copy = true;
  return prepare(std::move(copy), is_wide(type));
}

void Decoder::source(const ptx::Operand& operand, ptx::Type type) {
  if (type == ptx::Type::kB128) {
    for (const Slot half : builder_.halves_of(operand.name)) instruction_.in.push_back(half);
    return;
  }
  if (operand.kind != Kind::kVector) {
    instruction_.in.push_back(source_slot(operand, type));
    return;
  }
  for (const ptx::Operand& item : operand.items) instruction_.in.push_back(source_slot(item, type));
}

void Decoder::destination(const ptx::Operand& operand, ptx::Type type) {
  if (type == ptx::Type::kB128) {
    for (const Slot half : builder_.halves_of(operand.name)) instruction_.out.push_back(half);
    return;
  }
  if (operand.kind == Kind::kVector || operand.kind == Kind::kPair) {
    for (const ptx::Operand& item : operand.items) destination(item, type);
    return;
  }
  if (operand.kind != Kind::kName || ptx::size_of(type) > sizeof(std::uint64_t)) unsupported();
  const std::optional<Slot> slot = operand.name == "_" ? builder_.temporary({is_wide(type)})
                                                       : builder_.find_register(operand.name);
  if (!slot) unsupported();
  if (builder_.function().slots[*slot].wide == is_wide(type)) {
    instruction_.out.push_back(*slot);
    return;
  }
  if (is_wide(type)) unsupported();
  // PTX ISA, "Operand Size Exceeding Instruction-Type Size": extended as the type's sign says.
  instruction_.out.push_back(builder_.temporary({}));
  after_.push_back(hidden(ptx::is_signed(type) ? kLanewise<resize<std::int64_t, std::int32_t>>
                                               : kLanewise<resize<std::uint64_t, std::uint32_t>>,
                          instruction_.out.back()));
  after_.back().out = {*slot};
}

void Decoder::literal(std::uint64_t bits, ptx::Type type) {
  instruction_.in.push_back(builder_.literal(bits, is_wide(type)));
}

void Decoder::address(std::size_t index, ptx::Space space) {
  const ptx::Operand& address = operand(index);
  if (address.kind != Kind::kAddress) unsupported();
  std::optional<Slot> base =
      address.name.empty() ? builder_.literal(0, true) : builder_.find_register(address.name);
  if (!base) base = builder_.find_address(address.name, 0, space == ptx::Space::kGeneric);
  if (!base) throw Unsupported("the operand `" + address.name + "`");
  instruction_.in.push_back(*base);
  instruction_.memory.space = space;
  instruction_.memory.wide = builder_.function().slots[*base].wide;
  instruction_.memory.offset = address.offset;
}

void Decoder::finish() {
  if (!modifiers_.empty()) unsupported();
  if (text_.guard) {
    const std::optional<Slot> guard = builder_.find_register(text_.guard->name);
    if (!guard) unsupported();
    instruction_.guard = *guard;
    instruction_.guard_negated = text_.guard->negated;
  }
  for (Instruction& move : before_) builder_.emit(std::move(move));
  builder_.emit(instruction_);
  for (Instruction& move : after_) {
    move.guard = instruction_.guard;
    move.guard_negated = instruction_.guard_negated;
    builder_.emit(std::move(move));
  }
}

}  // namespace warpsim
