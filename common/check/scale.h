// What small sizes cannot show: whether the launches are still right, and parallel, at large ones.
// These belong in a SCALE_CASE.
#pragma once

#include <functional>
#include <string>

#include "common/check/run.h"

namespace warpwise {

// A quarter of a large GPU's SMs.
constexpr int kEnoughBlocks = 32;

// Refuses a run whose main kernel, the one that has moved the most data in earlier cases, has fewer
// than `blocks` blocks of at least a warp. A step that asks the device how large it is need only
// fill the simulated one.
void expect_gpu_filled(const Run& run, int blocks = kEnoughBlocks);

// Calls `body` as run() does, but every launch is only validated and recorded. That is quick at any
// size, and the arrays may be unwritten. It leaves the step's state on the device behind that on
// the host, so it comes last.
Run dry_run(const std::string& label, const std::function<void()>& body);

}  // namespace warpwise
