#include "machine/isa/hopper/operands.h"

#include <cstring>
#include <string>

#include "decode/windows.h"
#include "machine/addresses.h"
#include "machine/stops.h"
#include "machine/targets.h"

namespace warpsim {
namespace {

using Outcome = LaunchResult::Outcome;

constexpr unsigned kBulkAlignment = 16, kTileAlignment = 128;

[[noreturn]] void refuse(const Issuer& issuer, const char* kind, Outcome outcome,
                         const std::string& message, const char* remedy) {
  stop(issuer, outcome, {kind, message, "issues it", remedy});
}

Target checked_target(const Issuer& issuer, AccessKind kind, ptx::Space space,
                      std::uint64_t address, unsigned bytes) {
  const Target target = find_target(issuer.warp, space, address);
  admit(issuer, kind, target, address, bytes, /*essential=*/true);
  return target;
}

}  // namespace

void require_bulk_size(const Issuer& issuer, std::uint32_t bytes) {
  if (bytes % kBulkAlignment == 0 && bytes < kSharedAddresses) return;
  refuse(issuer, "invalid-copy", Outcome::kTrap,
         "a bulk copy of " + std::to_string(bytes) + " bytes",
         "The size must be a multiple of 16, and fit shared memory.");
}

void require_rank(const Issuer& issuer, unsigned rank) {
  const std::size_t blocks = issuer.warp.block->cluster->blocks.size();
  if (rank < blocks) return;
  refuse(
      issuer, "invalid-copy", Outcome::kTrap,
      "a multicast to block " + std::to_string(rank) + " of a cluster of " + std::to_string(blocks),
      "Bit i of the mask names the block of rank i. Was the kernel launched in clusters?");
}

Target checked_mbarrier(const Issuer& issuer, std::uint64_t address) {
  return checked_target(issuer, AccessKind::kAtomic, ptx::Space::kShared, address,
                        sizeof(std::uint64_t));
}

TensorMap checked_tensor_map(const Issuer& issuer, std::uint64_t address, unsigned rank) {
  const ptx::Space space = space_of(address);
  if (space == ptx::Space::kLocal || space == ptx::Space::kShared) {
    refuse(issuer, "invalid-pointer", Outcome::kIllegalAddress,
           "a tensor map that lies in local or shared memory",
           "Declare the kernel's parameter as `const __grid_constant__ CUtensorMap`, and pass its "
           "address on, not a copy.");
  }
  // It is read in two halves, each as long as its alignment.
  checked_target(issuer, AccessKind::kLoad, ptx::Space::kGeneric, address, TensorMap::kAlignment);
  const Target target = checked_target(issuer, AccessKind::kLoad, ptx::Space::kGeneric,
                                       address + TensorMap::kAlignment, TensorMap::kAlignment);
  TensorMap map;
  if (target.holds(address, sizeof map)) {
    std::memcpy(static_cast<void*>(&map), target.data + (address - target.address), sizeof map);
  }
  if (map.signature != TensorMap::kSignature || map.rank == 0) {
    refuse(issuer, "invalid-pointer", Outcome::kTrap, "a tensor map that was never encoded",
           "Did cuTensorMapEncodeTiled return CUDA_SUCCESS, and did the map reach the device?");
  }
  if (map.rank != rank) {
    refuse(issuer, "invalid-copy", Outcome::kTrap,
           "a " + std::to_string(rank) + "d copy with a tensor map of rank " +
               std::to_string(map.rank),
           "Give the instruction as many coordinates as the map has axes.");
  }
  return map;
}

void require_box(const Issuer& issuer, const TensorMap& map,
                 const TensorMap::ByAxis<std::int32_t>& corner, std::uint64_t tile, bool stores) {
  if (tile % kTileAlignment != 0) {
    refuse(issuer, "misaligned", Outcome::kMisalignedAddress,
           "a tensor copy's tile starts " + std::to_string(tile % kTileAlignment) +
               " bytes past a multiple of 128",
           "Declare the tile with alignas(128), or alignas(1024) for the 128-byte swizzle. That "
           "holds for an extern __shared__ array too, which follows the static ones.");
  }
  if (corner[0] * map.strides[0] % kBulkAlignment != 0) {
    refuse(issuer, "misaligned", Outcome::kTrap,
           "a tensor copy's box starts at element " + std::to_string(corner[0]) +
               " of a row, which is not a multiple of 16 bytes",
           "The first coordinate is that of the contiguous axis. Are they in that order?");
  }
  for (const std::int32_t coordinate : corner) {
    if (!stores || coordinate >= 0) continue;
    refuse(issuer, "invalid-copy", Outcome::kTrap,
           "a tensor store at the coordinate " + std::to_string(coordinate),
           "Only a load may start before the tensor's edge.");
  }
}

void require_whole_warpgroup(const Issuer& issuer) {
  const std::uint64_t threads = issuer.warp.grid->request.block.count();
  if (round_up(issuer.warp.index + 1, kWarpsPerGroup) * kWarpSize <= threads) return;
  refuse(issuer, "bad-mask", Outcome::kTrap,
         "a wgmma in a warpgroup that lacks some of its threads",
         "A warpgroup is 128 threads, and starts at a thread whose number is a multiple of 128.");
}

std::uint64_t checked_matrix_address(const Issuer& issuer, std::uint64_t low_bits) {
  const Target* found = nullptr;
  for (const auto& array : issuer.warp.block->shared) {
    if (!array || low_bits - array->target.address % kSharedAddresses >= array->target.size)
      continue;
    if (found != nullptr) {
      stop_unsupported(issuer,
                       "a wgmma in a kernel that shares a __shared__ variable with another");
    }
    found = &array->target;
  }
  if (found == nullptr) {
    refuse(issuer, "out-of-bounds", Outcome::kIllegalAddress,
           "a matrix descriptor that points to no shared memory that was written",
           "Its low 14 bits are (__cvta_generic_to_shared(tile) & 0x3FFFF) >> 4. Was the tile "
           "filled and waited for?");
  }
  return found->address - found->address % kSharedAddresses + low_bits;
}

}  // namespace warpsim
