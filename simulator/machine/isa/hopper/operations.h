// The decoders of Hopper's asynchronous instructions.
#pragma once

#include "decode/decoder.h"

namespace warpsim::hopper {

// cp.async.bulk and cp.async.bulk.tensor. Expects .async and .bulk to have been taken.
void decode_bulk(Decoder& decoder);

void decode_wgmma(Decoder& decoder);

}  // namespace warpsim::hopper
