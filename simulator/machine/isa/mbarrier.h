#pragma once

#include <cstddef>
#include <cstdint>

#include "decode/decoder.h"
#include "machine/warp.h"

namespace warpsim {

// cp.async.mbarrier.arrive
void decode_arrive_after_copies(Decoder& decoder);

// Counts the bytes of a bulk copy that has landed.
void complete_transaction(const Issuer& issuer, std::byte* mbarrier, std::uint32_t bytes);

}  // namespace warpsim
