// `leak`: an allocation that is never freed.
#pragma once

#include "runtime/base/context.h"

namespace warpsim {

// Reports those of the buffers that the program should have freed.
void report_leaks(Context& context, const Buffers& live);

}  // namespace warpsim
