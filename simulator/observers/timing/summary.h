// A prediction, in the terms in which Nsight Compute reports a launch.
#pragma once

#include "observers/timing/prediction.h"
#include "warpsim/warpsim.h"

namespace warpsim::timing {

// `resident` is how many blocks fit on a multiprocessor.
Estimate summarise(const Prediction& prediction, const LaunchRequest& request, const Code& code,
                   unsigned resident, const Constants& constants);

}  // namespace warpsim::timing
