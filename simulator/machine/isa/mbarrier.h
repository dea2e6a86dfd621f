#pragma once

#include <cstddef>
#include <cstdint>

#include "decode/decoder.h"
#include "observers/checks/async/state.h"

namespace warpsim {

// cp.async.mbarrier.arrive
void decode_arrive_after_copies(Decoder& decoder);

// Whether it is test_wait or try_wait.
bool tests_mbarrier(const Instruction& instruction);

// Counts the bytes of a bulk copy that has landed.
void complete_transaction(const Issuer& issuer, std::byte* mbarrier, std::uint32_t bytes);

}  // namespace warpsim
