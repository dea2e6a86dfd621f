// How a check or a benchmark names the steps of its topic.
#pragma once

#include <cstdlib>
#include <string>

namespace warpwise {

// CMake lists each topic's steps in that topic's topic_steps.h, where 3_warp_tiles is
// Step::kWarpTiles. So a name that the topic does not declare does not compile.
enum class Step : int;

inline Step step_named(const std::string& name) {
  return static_cast<Step>(std::strtol(name.c_str(), nullptr, 10));
}

}  // namespace warpwise
