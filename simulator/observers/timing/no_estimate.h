#pragma once

#include <stdexcept>

namespace warpsim::timing {

// Thrown where the model has no basis. The text ends the sentence "There is no estimate: ...".
struct NoEstimate : std::runtime_error {
  using std::runtime_error::runtime_error;
};

}  // namespace warpsim::timing
