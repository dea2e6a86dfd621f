// atom and red.
#include <algorithm>
#include <array>
#include <cmath>
#include <cstring>

#include "decode/arithmetic/extremes.h"
#include "decode/arithmetic/float_formats.h"
#include "decode/windows.h"
#include "machine/access.h"
#include "machine/isa/families.h"

namespace warpsim {
namespace {

using ptx::Type;

constexpr unsigned kWidestAtomic = 16;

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
std::uint32_t combine_halves(Operation operation, std::uint32_t old, std::uint32_t b) {
  const auto one = [&](std::uint32_t x_bits, std::uint32_t y_bits) {
    const float x = Format::widen(x_bits);
    const float y = Format::widen(y_bits);
    if (operation == Operation::kAdd) return Format::narrow(x + y);
    return Format::narrow(operation == Operation::kMax ? arithmetic::extreme<true>(x, y)
                                                       : arithmetic::extreme<false>(x, y));
  };
  return one(old, b) | one(old >> 16, b >> 16) << 16;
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
  const auto operation = static_cast<Operation>(instruction.mode);
  switch (static_cast<Type>(instruction.target)) {
    case Type::kF32:
      return add_single(old, b, global);
    case Type::kF64:
      return bit_cast<std::uint64_t>(bit_cast<double, std::uint64_t>(old) +
                                     bit_cast<double, std::uint64_t>(b));
    case Type::kF16:
    case Type::kF16x2:
      return combine_halves<Half>(operation, old, b);
    case Type::kBf16:
    case Type::kBf16x2:
      return combine_halves<Bfloat>(operation, old, b);
    case Type::kS32:
    case Type::kS64:
      return combine_integers<std::make_signed_t<T>>(operation, old, b, c);
    default:
      return combine_integers<T>(operation, old, b, c);
  }
}

// A vector's operands follow the address, and each element is updated by itself.
template <class T>
void atomic(const WarpContext& context, const Instruction& instruction) {
  const Addresses addresses = addresses_of(context, instruction);
  const bool compares = static_cast<Operation>(instruction.mode) == Operation::kCas;
  const std::size_t count = compares ? 1 : instruction.in.size() - 1;
  const auto& c = context.registers.at<T>(instruction.in.back());
  std::array<Lanes<Stored<T>>, kWidestAtomic / sizeof(T)> results;
  std::fill_n(results.begin(), count, Lanes<Stored<T>>{});
  const auto change = [&](unsigned lane, std::byte* data) {
    const bool global = instruction.memory.space != ptx::Space::kShared &&
                        space_of(addresses[lane]) == ptx::Space::kGlobal;
    for (std::size_t i = 0; i < count; ++i, data += sizeof(T)) {
      T value;
      std::memcpy(&value, data, sizeof value);
      results[i][lane] = value;
      const T b = context.registers.at<T>(instruction.in[1 + i])[lane];
      value = combine<T>(instruction, value, b, c[lane], global);
      std::memcpy(data, &value, sizeof value);
    }
  };
  update(context, instruction, addresses, count * sizeof(T), std::cref(change));
  for (std::size_t i = 0; i < instruction.out.size(); ++i) {
    context.registers.write<T>(instruction.out[i], results[i], context.mask);
  }
}

// exch and cas. Each operand is two registers, and the new value comes last.
void atomic_of_128_bits(const WarpContext& context, const Instruction& instruction) {
  using Halves = std::array<std::uint64_t, 2>;
  const auto operand = [&](std::size_t first, unsigned lane) {
    return Halves{context.registers.at<std::uint64_t>(instruction.in[first])[lane],
                  context.registers.at<std::uint64_t>(instruction.in[first + 1])[lane]};
  };
  std::array<Lanes<std::uint64_t>, 2> results{};
  const auto change = [&](unsigned lane, std::byte* data) {
    Halves value;
    std::memcpy(&value, data, sizeof value);
    results[0][lane] = value[0];
    results[1][lane] = value[1];
    if (!instruction.memory.replaces && value != operand(1, lane)) return;
    value = operand(instruction.in.size() - 2, lane);
    std::memcpy(data, &value, sizeof value);
  };
  update(context, instruction, addresses_of(context, instruction), sizeof(Halves),
         std::cref(change));
  for (std::size_t i = 0; i < instruction.out.size(); ++i) {
    context.registers.write<std::uint64_t>(instruction.out[i], results[i], context.mask);
  }
}

bool exists(Operation operation, Type type, bool vector) {
  if (type == Type::kB128) {
    return !vector && (operation == Operation::kExch || operation == Operation::kCas);
  }
  if (!ptx::is_float(type)) return !vector && ptx::size_of(type) >= 2;
  if (type == Type::kF32 || type == Type::kF64) return operation == Operation::kAdd;
  return type != Type::kTf32 && operation <= (vector ? Operation::kMax : Operation::kAdd);
}

void decode_atomic(Decoder& decoder) {
  const std::size_t address = decoder.opcode() == "atom" ? 1 : 0;
  const auto chosen =
      decoder.take_one_of({"add", "min", "max", "exch", "cas", "and", "or", "xor", "inc", "dec"});
  const Type type = decoder.take_type();
  const auto vector = decoder.take_one_of({"v2", "v4", "v8"});
  if (!chosen || !exists(static_cast<Operation>(*chosen), type, vector.has_value())) {
    decoder.unsupported();
  }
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
  const std::size_t elements = vector ? 2U << *vector : 1;
  const std::size_t slots = type == Type::kB128 ? 2 : elements;
  if (elements * bytes > kWidestAtomic || instruction.out.size() != address * slots ||
      instruction.in.size() != 1 + (operation == Operation::kCas ? 2 : 1) * slots) {
    decoder.unsupported();
  }
  instruction.run = bytes == 2   ? atomic<std::uint16_t>
                    : bytes == 4 ? atomic<std::uint32_t>
                    : bytes == 8 ? atomic<std::uint64_t>
                                 : atomic_of_128_bits;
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
