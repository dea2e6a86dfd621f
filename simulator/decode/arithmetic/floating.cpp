// PTX ISA, "Floating-Point Instructions": those that round as IEEE 754 says.
#include <cmath>
#include <cstdint>
#include <limits>

#include "decode/arithmetic/extremes.h"
#include "decode/arithmetic/float_formats.h"
#include "decode/arithmetic/forms.h"

namespace warpsim::arithmetic {
namespace {

struct Options {
  Rounding rounding;
  bool flush, saturate;
  bool keep_nan;  // .NaN
};

template <class T>
T sum(T a, T b) {
  return a + b;
}
template <class T>
T difference(T a, T b) {
  return a - b;
}
template <class T>
T product(T a, T b) {
  return a * b;
}
template <class T>
T fused(T a, T b, T c) {
  return std::fma(a, b, c);
}
template <class T>
T quotient(T a, T b) {
  return a / b;
}
template <class T>
T reciprocal(T a) {
  return 1 / a;
}
template <class T>
T root(T a) {
  return a < 0 ? -T{NAN} : std::sqrt(a);  // Hosts differ in the sign of this NaN.
}
template <class T>
T absolute(T a) {
  return std::fabs(a);
}
template <class T>
T negative(T a) {
  return -a;
}

// .ftz tests a result that was rounded as if exponents had no floor. So it also flushes some that
// would round up to the least normal number. Twice the result shows which.
template <auto Operation, class T, class... Rest>
T flushed_result(T a, Rest... rest) {
  const T result = Operation(a, rest...);
  T twice = 2 * result;
  if constexpr (sizeof...(Rest) == 2) {
    twice = [a](T b, T c) { return Operation(2 * a, b, 2 * c); }(rest...);
  } else if constexpr (sizeof...(Rest) == 1) {
    if (Operation == product<T> || Operation == quotient<T>) twice = Operation(2 * a, rest...);
  }
  return std::fabs(twice) < 2 * std::numeric_limits<T>::min() ? std::copysign(T{0}, result)
                                                              : result;
}

// The handlers of one operation: the common form, that of --use_fast_math, and one for any Options.
template <auto Operation, class Signature = std::decay_t<decltype(Operation)>>
struct Forms;

template <auto Operation, class T, class... Args>
struct Forms<Operation, T (*)(Args...)> {
  static T plain(Args... args) { return canonical(Operation(args...)); }

  static T flushing(Args... args) { return canonical(flushed_result<Operation>(flushed(args)...)); }

  static T modified(Args... args, Mode mode) {
    const auto options = options_of<Options>(mode);
    const T result = options.flush ? flushing(args...) : Operation(args...);
    if (options.keep_nan && (std::isnan(args) || ...)) return canonical(T{NAN});
    return options.saturate ? saturated(result) : canonical(result);
  }

  static void run_modified(const WarpContext& context, const Instruction& instruction) {
    const auto options = options_of<Options>({instruction.mode});
    const RoundingScope scope(options.rounding);
    if (options.saturate || options.keep_nan) return kLanewise<modified>(context, instruction);
    (options.flush ? kLanewise<flushing> : kLanewise<plain>)(context, instruction);
  }

  static void bind(Decoder& decoder, Type type) {
    const bool is_plain = decoder.instruction().mode == 0;
    bind_uniform(decoder, is_plain ? kLanewise<plain> : run_modified, type, sizeof...(Args));
  }
};

// Instruction::mode has a bit for each class of number that passes.
enum Class : std::uint8_t { kZero = 1, kSubnormal = 2, kNormal = 4, kInfinite = 8, kNan = 16 };

struct Test {
  template <class T>
  static bool of(T a, Mode classes) {
    switch (std::fpclassify(a)) {
      case FP_ZERO:
        return (classes.bits & kZero) != 0;
      case FP_SUBNORMAL:
        return (classes.bits & kSubnormal) != 0;
      case FP_NORMAL:
        return (classes.bits & kNormal) != 0;
      case FP_INFINITE:
        return (classes.bits & kInfinite) != 0;
      default:
        return (classes.bits & kNan) != 0;
    }
  }
};

struct CopySign {
  template <class T>
  static T of(T sign, T magnitude) {
    return std::copysign(magnitude, sign);
  }
};

void decode_testp(Decoder& decoder, Type type) {
  constexpr unsigned kFinite = kZero | kSubnormal | kNormal;
  // The ISA counts the zeros as normal.
  constexpr std::array<unsigned, 6> kClasses = {kFinite, kInfinite,       kFinite | kInfinite,
                                                kNan,    kZero | kNormal, kSubnormal};
  const auto test =
      decoder.take_one_of({"finite", "infinite", "number", "notanumber", "normal", "subnormal"});
  if (!test) decoder.unsupported();
  decoder.instruction().mode = kClasses[*test];
  bind(decoder, handler_by_size<Test, float, double>(type), Type::kPred, {type});
}

template <class T>
void bind_operation(Decoder& decoder, Type type) {
  const std::string& opcode = decoder.opcode();
  if (opcode == "abs") return Forms<absolute<T>>::bind(decoder, type);
  if (opcode == "neg") return Forms<negative<T>>::bind(decoder, type);
  if (opcode == "min") return Forms<extreme<false, T>>::bind(decoder, type);
  if (opcode == "max") return Forms<extreme<true, T>>::bind(decoder, type);
  decoder.instruction().flops = 1;
  if (opcode == "add") return Forms<sum<T>>::bind(decoder, type);
  if (opcode == "sub") return Forms<difference<T>>::bind(decoder, type);
  if (opcode == "mul") return Forms<product<T>>::bind(decoder, type);
  if (opcode == "div") return Forms<quotient<T>>::bind(decoder, type);
  if (opcode == "rcp") return Forms<reciprocal<T>>::bind(decoder, type);
  if (opcode == "sqrt") return Forms<root<T>>::bind(decoder, type);
  require(decoder, opcode == "fma" || opcode == "mad");
  decoder.instruction().flops = 2;
  Forms<fused<T>>::bind(decoder, type);
}

}  // namespace

void decode_float(Decoder& decoder, Type type) {
  const std::string& opcode = decoder.opcode();
  const bool single = type == Type::kF32;
  decoder.instruction().precision = single ? Precision::kSingle : Precision::kDouble;
  if (decoder.take("approx")) return decode_approximate(decoder, type);
  if (opcode == "testp") return decode_testp(decoder, type);
  if (opcode == "copysign") {
    return bind_uniform(decoder, handler_by_size<CopySign, float, double>(type), type, 2);
  }
  // div.full is allowed two units in the last place, and the exact quotient is within them.
  if (opcode == "div") decoder.take("full");
  Options options{};
  options.rounding =
      static_cast<Rounding>(decoder.take_one_of({"rn", "rz", "rm", "rp"}).value_or(0));
  options.flush = single && decoder.take("ftz");
  options.saturate = single && decoder.take("sat");
  options.keep_nan = single && decoder.take("NaN");
  set_options(decoder, options);
  if (single) return bind_operation<float>(decoder, type);
  bind_operation<double>(decoder, type);
}

}  // namespace warpsim::arithmetic
