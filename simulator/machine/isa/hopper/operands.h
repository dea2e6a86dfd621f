// The operands of bulk copies and wgmma that a GPU refuses. Each of these mistakes ends the launch.
#pragma once

#include <cstdint>

#include "machine/tensor_map.h"
#include "machine/warp.h"

namespace warpsim {

void require_bulk_size(const Issuer& issuer, std::uint32_t bytes);
// Of a block that a multicast names.
void require_rank(const Issuer& issuer, unsigned rank);
Target checked_mbarrier(const Issuer& issuer, std::uint64_t address);

TensorMap checked_tensor_map(const Issuer& issuer, std::uint64_t address, unsigned rank);
void require_box(const Issuer& issuer, const TensorMap& map,
                 const TensorMap::ByAxis<std::int32_t>& corner, std::uint64_t tile, bool stores);

void require_whole_warpgroup(const Issuer& issuer);
// The whole shared address, for the low 18 bits that a matrix descriptor keeps.
std::uint64_t checked_matrix_address(const Issuer& issuer, std::uint64_t low_bits);

}  // namespace warpsim
