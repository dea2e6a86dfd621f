// From the replay of a few blocks to the whole launch.
#pragma once

#include "observers/timing/replay.h"
#include "observers/timing/sampler.h"

namespace warpsim::timing {

struct Prediction {
  double cycles = 0;  // from the first block's start to the last one's end
  Replay sample;
  // How many such samples an average multiprocessor runs.
  double samples = 0;
  double share = 0;          // see Setting
  double atomic_cycles = 0;  // of the most contended line
};

// `resident` is how many blocks fit on a multiprocessor, each with that much shared memory.
Prediction predict(Sampler& sampler, Code& code, unsigned resident, double shared_bytes,
                   const Constants& constants);

}  // namespace warpsim::timing
