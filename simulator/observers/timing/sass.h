// A kernel's machine code, read from what `nvdisasm -c -gp -hex` prints.
#pragma once

#include <cstdint>
#include <map>
#include <string>
#include <string_view>
#include <vector>

namespace warpsim::timing {

// What the assembler tells the scheduler with each instruction. A result of fixed latency is waited
// for by a stall, and any other by one of the warp's scoreboards. The layout is as Jia, Maggioni,
// Staiger and Scarpazza found it ("Dissecting the NVIDIA Volta GPU Architecture", section 2.1).
struct Control {
  static constexpr unsigned kScoreboards = 6;
  static constexpr std::uint8_t kNone = 7;

  std::uint8_t stall = 1;      // cycles until the warp may issue again
  std::uint8_t write = kNone;  // the scoreboard that is held until the result is written
  std::uint8_t read = kNone;   // likewise, until the operands have been read
  std::uint8_t waits = 0;      // a bit for each scoreboard that must be free first
};

struct SassInstruction {
  [[nodiscard]] bool has(std::string_view modifier) const;

  std::string text;                    // "@P0 LDG.E.64 R2, desc[UR4][R2.64]"
  std::string opcode;                  // "LDG"
  std::vector<std::string> modifiers;  // {"E", "64"}
  std::vector<std::string> operands;
  bool guarded = false;
  Control control;
  std::uint32_t ptx_line = 0;
  std::vector<std::uint32_t> targets;  // the instructions that its labels name
  bool calls_helper = false;           // one that the assembler supplied, such as a division
};

using Sass = std::vector<SassInstruction>;

// By mangled name. The functions that a kernel calls follow its own code. Lines that it does not
// understand are passed over.
std::map<std::string, Sass> read_sass(std::string_view listing);

}  // namespace warpsim::timing
