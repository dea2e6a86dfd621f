// Makes a handler of an ordinary function of one lane's values.
#pragma once

#include <cstddef>
#include <utility>

#include "decode/instruction.h"

namespace warpsim {

// A parameter of this type, placed last, receives Instruction::mode.
struct Mode {
  std::uint32_t bits;
};

namespace detail {

template <class T>
struct Input {
  Input(const WarpContext& context, const Instruction& instruction, std::size_t index)
      : lanes(context.registers.at<T>(instruction.in[index])) {}
  T operator[](unsigned lane) const { return static_cast<T>(lanes[lane]); }
  const Lanes<Stored<T>>& lanes;
};

template <>
struct Input<Mode> {
  Input(const WarpContext& /*context*/, const Instruction& instruction, std::size_t /*index*/)
      : mode{instruction.mode} {}
  Mode operator[](unsigned /*lane*/) const { return mode; }
  Mode mode;
};

template <auto Operation, class Result, class... Args>
[[gnu::always_inline]] inline void apply(const WarpContext& context, Slot out,
                                         Input<Args>... inputs) {
  Lanes<Stored<Result>> results;
  for (unsigned lane = 0; lane < kWarpSize; ++lane) {
    results[lane] = static_cast<Stored<Result>>(Operation(inputs[lane]...));
  }
  context.registers.write<Result>(out, results, context.mask);
}

template <auto Operation, class Signature, class Indices = void>
struct Lanewise;

template <auto Operation, class Result, class... Args>
struct Lanewise<Operation, Result (*)(Args...)>
    : Lanewise<Operation, Result (*)(Args...), std::index_sequence_for<Args...>> {};

template <auto Operation, class Result, class... Args, std::size_t... I>
struct Lanewise<Operation, Result (*)(Args...), std::index_sequence<I...>> {
  static void run(const WarpContext& context, const Instruction& instruction) {
    apply<Operation, Result, Args...>(context, instruction.out[0],
                                      Input<Args>(context, instruction, I)...);
  }
};

}  // namespace detail

// out[0] = Operation(in[0], in[1], ...). It runs on all 32 lanes, active or not, so that it can
// become vector code: Operation must be harmless on any bits.
template <auto Operation>
inline constexpr Handler kLanewise = &detail::Lanewise<Operation, decltype(Operation)>::run;

}  // namespace warpsim
