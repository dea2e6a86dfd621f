// What the arithmetic families share: choosing a handler by type, and binding its operands.
#pragma once

#include <cstdint>
#include <initializer_list>
#include <type_traits>

#include "decode/decoder.h"
#include "decode/lanewise.h"
#include "decode/options.h"

namespace warpsim::arithmetic {

using ptx::Type;

// Opcodes such as `add` serve all three kinds of number.
void decode_integer(Decoder& decoder, Type type);
void decode_float(Decoder& decoder, Type type);
void decode_half(Decoder& decoder, Type type);
// .s16x2 and .u16x2, or .s32 for the sake of its .relu. The type has been taken.
void decode_integer_pairs(Decoder& decoder, unsigned bits, bool is_signed, bool relu);
// cvt to or from .e4m3x2 or .e5m2x2, which has been taken.
void decode_fp8(Decoder& decoder, unsigned fraction_bits);
// .approx and .full, for fp32 and fp64.
void decode_approximate(Decoder& decoder, Type type);
// add.cc and its kin, whose .cc has been taken.
void decode_carry_out(Decoder& decoder, Type type);

void add_integer_helpers(OpcodeTable& table);
void add_carry_chain(OpcodeTable& table);
void add_logic(OpcodeTable& table);
void add_bit_fields(OpcodeTable& table);
void add_comparisons(OpcodeTable& table);
void add_conversions(OpcodeTable& table);
void add_video(OpcodeTable& table);

// For `op d, a, b, ...`, with one register or literal each. A null handler means unsupported.
void bind(Decoder& decoder, Handler run, Type result, std::initializer_list<Type> sources);
// The same with `arity` sources of the result's type.
void bind_uniform(Decoder& decoder, Handler run, Type type, std::size_t arity);
// Appends one source, which must not be a vector.
void bind_source(Decoder& decoder, std::size_t index, Type type);

template <class T>
constexpr unsigned kBits = 8 * sizeof(T);

// An unsigned type for arithmetic on T that wraps, and that C++ does not promote to int.
template <class T>
using Wrapping = std::conditional_t<sizeof(T) == 8, std::uint64_t, std::uint32_t>;

template <class T>
struct Widened;
template <>
struct Widened<std::uint16_t> {
  using type = std::uint32_t;
};
template <>
struct Widened<std::int16_t> {
  using type = std::int32_t;
};
template <>
struct Widened<std::uint32_t> {
  using type = std::uint64_t;
};
template <>
struct Widened<std::int32_t> {
  using type = std::int64_t;
};
template <>
struct Widened<std::uint64_t> {
  using type = __uint128_t;
};
template <>
struct Widened<std::int64_t> {
  using type = __int128_t;
};

// Twice as wide as T, with its sign.
template <class T>
using Wide = typename Widened<T>::type;

// The low `count` bits set.
constexpr std::uint64_t low_bits(unsigned count) {
  return count >= 64 ? ~std::uint64_t{0} : (std::uint64_t{1} << count) - 1;
}

// The low `count` bits of `bits`, from 1 to 64 of them, as a number.
constexpr std::int64_t extend(std::uint64_t bits, unsigned count, bool is_signed) {
  const std::uint64_t sign = is_signed ? std::uint64_t{1} << (count - 1) : 0;
  return static_cast<std::int64_t>(((bits & low_bits(count)) ^ sign) - sign);
}

// The nearest number that `count` bits can hold.
constexpr __int128_t saturate(__int128_t value, unsigned count, bool is_signed) {
  const __int128_t most = low_bits(is_signed ? count - 1 : count);
  const __int128_t least = is_signed ? -most - 1 : 0;
  return value < least ? least : (value > most ? most : value);
}

// An operation is a struct with a function template `of`. These give its handler for the first of
// the types T that matches `type`, or null.
template <class Operation, class... T>
Handler handler_by_size(Type type) {
  Handler run = nullptr;
  ((run = sizeof(T) == ptx::size_of(type) ? kLanewise<&Operation::template of<T>> : run), ...);
  return run;
}

template <class Operation, class... Unsigned>
Handler handler_by_size_and_sign(Type type) {
  return ptx::is_signed(type) ? handler_by_size<Operation, std::make_signed_t<Unsigned>...>(type)
                              : handler_by_size<Operation, Unsigned...>(type);
}

// For integers of 16, 32 and 64 bits, where the sign makes no difference, and where it does.
template <class Operation>
constexpr auto kByWidth = handler_by_size<Operation, std::uint16_t, std::uint32_t, std::uint64_t>;
template <class Operation>
constexpr auto kByIntegerType =
    handler_by_size_and_sign<Operation, std::uint16_t, std::uint32_t, std::uint64_t>;

}  // namespace warpsim::arithmetic
