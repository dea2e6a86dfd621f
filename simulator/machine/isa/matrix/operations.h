// The matrix instructions' decoders. Each expects .sync and .aligned to have been taken.
#pragma once

#include "decode/decoder.h"

namespace warpsim::matrix {

// mma and wmma.mma.
void decode_multiply(Decoder& decoder);
// mma.m8n8k4 for fp16, which has layouts of its own. Its shape and types have been taken.
void decode_quad_pairs(Decoder& decoder, bool half_result, bool half_addend);

void decode_fragment_load(Decoder& decoder);
void decode_fragment_store(Decoder& decoder);

void decode_ldmatrix(Decoder& decoder);
void decode_stmatrix(Decoder& decoder);
void decode_movmatrix(Decoder& decoder);

}  // namespace warpsim::matrix
