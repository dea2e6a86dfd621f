// One kernel's machine code, prepared for tracing and replay on one GPU.
#pragma once

#include <cstdint>
#include <string_view>
#include <vector>

#include "observers/timing/flow.h"
#include "observers/timing/operation.h"
#include "ptx/module.h"

namespace warpsim::timing {

// What the machine code made of one line of PTX.
struct LineUse {
  Flow::Index landmark = Flow::kNone;
  Flow::Index number = Flow::kNone;  // counts the lines that became traced instructions
  unsigned flops = 0;                // of one mma
  std::uint8_t bytes = 0;            // for each lane; more than the PTX's if loads were merged
  bool aggregated = false;           // an atomic that one lane does for the whole warp
  bool floating = false;             // an atomic on floating-point numbers
};

struct Code {
  // Throws NoEstimate.
  Code(Sass instructions, const ptx::Module& module, const Constants& constants);

  [[nodiscard]] const LineUse& site_at(std::uint32_t ptx_line) const {
    return sites[ptx_line < sites.size() ? ptx_line : 0];
  }

  Sass sass;
  Flow flow;
  std::vector<Operation> operations;  // one for each instruction
  std::vector<LineUse> sites;         // by line of PTX
  Flow::Index traced_sites = 0;
};

}  // namespace warpsim::timing
