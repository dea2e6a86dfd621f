// Takes PTX text as far as it goes: parsed, linked, decoded and run.
#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "machine/launch.h"

namespace warpsim::test {

struct Exercise {
  std::string refusal;                 // the parser's or the loader's message, if any
  std::vector<LaunchResult> launches;  // two for each kernel: with observers, and with none
  std::string printed;                 // by the first of each two
};

// Each kernel runs briefly as one block of 64 threads. Every eight bytes of its parameters point to
// one buffer of zeros.
Exercise exercise(std::string_view text);

std::string read_text(const std::string& path);

}  // namespace warpsim::test
