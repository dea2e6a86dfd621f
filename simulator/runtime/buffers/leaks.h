// `leak`: an allocation that is never freed.
#pragma once

#include "machine/memory/memory.h"

namespace warpsim {

// Reports those of the buffers that the program should have freed.
void report_leaks(const Buffers& live);

}  // namespace warpsim
