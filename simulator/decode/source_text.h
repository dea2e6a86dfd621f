// What the optimiser leaves no trace of in PTX, but the source files still show.
#pragma once

#include <optional>

#include "decode/function.h"
#include "decode/source_map.h"

namespace warpsim {

// Whether a NaN in the function may be the programmer's: its files name one before its last line,
// or cannot be read.
bool may_mean_nan(const Function& function, const SourceMap& places);

// nvcc compiles a WMMA load or store of a thread's own array to a trap with no line. This finds
// such a call in the function, at or after the last line that is known.
std::optional<SourceLine> find_wmma_on_local_array(const Function& function, SourceLine after);

}  // namespace warpsim
