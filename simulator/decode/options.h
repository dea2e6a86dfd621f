// Small aids for decoding: refusing a form, and passing a family's options to its handler.
#pragma once

#include <cstring>

#include "decode/decoder.h"
#include "decode/lanewise.h"

namespace warpsim {

inline void require(const Decoder& decoder, bool condition) {
  if (!condition) decoder.unsupported();
}

// A family's options are a struct of at most four bytes, carried in Instruction::mode.
template <class Options>
void set_options(Decoder& decoder, const Options& options) {
  static_assert(sizeof options <= sizeof(Mode::bits));
  std::memcpy(&decoder.instruction().mode, &options, sizeof options);
}

template <class Options>
Options options_of(Mode mode) {
  Options options;
  std::memcpy(static_cast<void*>(&options), &mode.bits, sizeof options);
  return options;
}

}  // namespace warpsim
