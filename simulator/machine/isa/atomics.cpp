// atom and red.
#include <algorithm>
#include <cmath>
#include <cstring>

#include "decode/arithmetic/float_formats.h"
#include "decode/windows.h"
#include "machine/access.h"
#include "machine/isa/families.h"

namespace warpsim {
namespace {

using ptx::Type;

// In the order of the modifiers in decode_atomic().
enum class Operation : std::uint32_t { kAdd, kMin, kMax, kExch, kCas, kAnd, kOr, kXor, kInc, kDec };

template <class T>
T combine_integers(Operation operation, T old, T b, T c) {
  using Unsigned = std::make_unsigned_t<T>;
  switch (operation) {
    case Operation::kAdd:
      return static_cast<T>(static_cast<Unsigned>(old) + static_cast<Unsigned>(b));
    case Operation::kMin:
      return std::min(old, b);
    case Operation::kMax:
      return std::max(old, b);
    case Operation::kExch:
      return b;
    case Operation::kCas:
      return old == b ? c : old;
    case Operation::kAnd:
      return old & b;
    case Operation::kOr:
      return old | b;
    case Operation::kXor:
      return old ^ b;
    case Operation::kInc:
      return old >= b ? 0 : old + 1;
    default:
      return old == 0 || old > b ? b : old - 1;
  }
}

template <class Format>
std::uint32_t add_halves(std::uint32_t old, std::uint32_t b) {
  const auto add = [](std::uint32_t x, std::uint32_t y) {
    return Format::narrow(Format::widen(x) + Format::widen(y));
  };
  return add(old, b) | add(old >> 16, b >> 16) << 16;
}

// PTX ISA, "atom": add.f32 flushes subnormals in global memory, and keeps them in shared memory.
std::uint32_t add_single(std::uint32_t old, std::uint32_t b, bool global) {
  const auto x = bit_cast<float>(old);
  const auto y = bit_cast<float>(b);
  const float sum = global ? flushed(flushed(x) + flushed(y)) : x + y;
  return bit_cast<std::uint32_t>(canonical(sum));
}

// Instruction::target is the type.
template <class T>
T combine(const Instruction& instruction, T old, T b, T c, bool global) {
  switch (static_cast<Type>(instruction.target)) {
    case Type::kF32:
      return add_single(old, b, global);
    case Type::kF64:
      return bit_cast<std::uint64_t>(bit_cast<double, std::uint64_t>(old) +
                                     bit_cast<double, std::uint64_t>(b));
    case Type::kF16:
    case Type::kF16x2:
      return add_halves<Half>(old, b);
    case Type::kBf16:
    case Type::kBf16x2:
      return add_halves<Bfloat>(old, b);
    case Type::kS32:
    case Type::kS64:
      return combine_integers<std::make_signed_t<T>>(static_cast<Operation>(instruction.mode), old,
                                                     b, c);
    default:
      return combine_integers<T>(static_cast<Operation>(instruction.mode), old, b, c);
  }
}

template <class T>
void atomic(const WarpContext& context, const Instruction& instruction) {
  const Addresses addresses = addresses_of(context, instruction);
  const auto& b = context.registers.at<T>(instruction.in[1]);
  const auto& c = context.registers.at<T>(instruction.in.back());
  Lanes<Stored<T>> results{};
  const auto change = [&](unsigned lane, std::byte* data) {
    const bool global = instruction.memory.space != ptx::Space::kShared &&
                        space_of(addresses[lane]) == ptx::Space::kGlobal;
    T value;
    std::memcpy(&value, data, sizeof value);
    results[lane] = value;
    value = combine<T>(instruction, value, b[lane], c[lane], global);
    std::memcpy(data, &value, sizeof value);
  };
  update(context, instruction, addresses, sizeof(T), std::cref(change));
  if (!instruction.out.empty())
    context.registers.write<T>(instruction.out[0], results, context.mask);
}

void decode_atomic(Decoder& decoder) {
  const std::size_t address = decoder.opcode() == "atom" ? 1 : 0;
  const auto chosen =
      decoder.take_one_of({"add", "min", "max", "exch", "cas", "and", "or", "xor", "inc", "dec"});
  const Type type = decoder.take_type();
  if (!chosen || type == Type::kTf32 || (ptx::is_float(type) && *chosen != 0))
    decoder.unsupported();
  decoder.take("noftz");
  take_ordering(decoder, Ordering::kRelaxed);
  take_cache_hints(decoder);

  if (address == 1) decoder.destination(0, type);
  decoder.address(address, decoder.take_space());
  decoder.source(address + 1, type);
  const auto operation = static_cast<Operation>(*chosen);
  if (operation == Operation::kCas) decoder.source(address + 2, type);

  Instruction& instruction = decoder.instruction();
  const unsigned bytes = ptx::size_of(type);
  if (bytes < 2 || instruction.in.size() < 2) decoder.unsupported();
  instruction.run = bytes == 2   ? atomic<std::uint16_t>
                    : bytes == 4 ? atomic<std::uint32_t>
                                 : atomic<std::uint64_t>;
  instruction.role = Role::kAtomic;
  instruction.mode = *chosen;
  instruction.target = static_cast<std::uint32_t>(type);
  instruction.memory.replaces = operation == Operation::kExch;
  instruction.memory.swaps = instruction.memory.replaces || operation == Operation::kCas;
}

}  // namespace

void add_atomics(OpcodeTable& table) {
  table.insert({{"atom", decode_atomic}, {"red", decode_atomic}});
}

}  // namespace warpsim
