// `misuse`: a printf that a GPU would garble, or one more than its buffer holds.
#pragma once

#include <cstdint>

#include "machine/events.h"
#include "observers/checks/watch.h"

namespace warpsim {

// For the launch's call of printf with this number, from 1.
void check_print(Watch& watch, const event::Print& print, std::uint64_t number);

}  // namespace warpsim
