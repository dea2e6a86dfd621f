// Branches that only choose values, as those inside sinf or a 64-bit division do. One that an
// undefined value decides is no fault yet: like a select, it makes its results undefined.
#pragma once

#include <cstdint>
#include <optional>

#include "machine/launch_context.h"

namespace warpsim {

// Where the two sides of such a branch join; the end of the code, in a function of the maths
// library. Nothing if either side has an effect.
std::optional<std::uint32_t> end_of_choice(const LaunchContext& context, const Frame& frame,
                                           const Instruction& branch);

// Whether it loads from a table of the maths library, whose index is in range for any argument.
bool reads_maths_table(const LaunchContext& context, const Frame& frame,
                       const Instruction& instruction, unsigned lane);

}  // namespace warpsim
