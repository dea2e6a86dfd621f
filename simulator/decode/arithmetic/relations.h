// A comparison is the set of relations for which it holds.
#pragma once

#include <cstdint>

#include "decode/decoder.h"

namespace warpsim::arithmetic {

enum Relation : std::uint8_t { kLess = 1, kEqual = 2, kGreater = 4, kUnordered = 8 };

template <class T>
std::uint32_t relation_of(T a, T b) {
  const std::uint32_t ordered =
      (a < b ? kLess : 0) | (a == b ? kEqual : 0) | (a > b ? kGreater : 0);
  return ordered != 0 ? ordered : std::uint32_t{kUnordered};
}

// .lt, .geu, .nan and the rest.
inline std::uint8_t take_comparison(Decoder& decoder) {
  // Each stands at the position that is its set of relations, less one.
  if (const auto index = decoder.take_one_of({"lt", "eq", "le", "gt", "ne", "ge", "num", "nan",
                                              "ltu", "equ", "leu", "gtu", "neu", "geu"})) {
    return *index + 1;
  }
  if (decoder.take("lo")) return kLess;
  if (decoder.take("ls")) return kLess | kEqual;
  if (decoder.take("hi")) return kGreater;
  if (decoder.take("hs")) return kGreater | kEqual;
  decoder.unsupported();
}

}  // namespace warpsim::arithmetic
