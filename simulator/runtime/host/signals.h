// Host code that touches memory it must not, crashes, or is interrupted.
#pragma once

namespace warpsim {

void catch_signals();
// Again, in case a test framework has put its own handler in front.
void catch_memory_signals();
// Closes the device memory that a recording let the host go on with.
void forget_stray_accesses();

}  // namespace warpsim
