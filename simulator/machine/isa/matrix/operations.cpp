#include "machine/isa/matrix/operations.h"

#include "machine/isa/families.h"
#include "machine/isa/hopper/operations.h"

namespace warpsim {
namespace {

void decode_wmma(Decoder& decoder) {
  if (decoder.take("load")) return matrix::decode_fragment_load(decoder);
  if (decoder.take("store")) return matrix::decode_fragment_store(decoder);
  if (!decoder.take("mma")) decoder.unsupported();
  matrix::decode_multiply(decoder);
}

template <Decode kDecode>
void decode_for_whole_warp(Decoder& decoder) {
  decoder.take("sync");
  decoder.take("aligned");
  kDecode(decoder);
}

}  // namespace

void add_matrix(OpcodeTable& table) {
  table["wmma"] = decode_for_whole_warp<decode_wmma>;
  table["mma"] = decode_for_whole_warp<matrix::decode_multiply>;
  table["ldmatrix"] = decode_for_whole_warp<matrix::decode_ldmatrix>;
  table["stmatrix"] = decode_for_whole_warp<matrix::decode_stmatrix>;
  table["wgmma"] = hopper::decode_wgmma;
  table["movmatrix"] = decode_for_whole_warp<matrix::decode_movmatrix>;
}

}  // namespace warpsim
