#include "machine/addresses.h"

#include <optional>

#include "machine/cluster.h"
#include "machine/stops.h"

namespace warpsim {
namespace {

using Flaw = event::BadAccess::Flaw;
using ptx::Space;

// A GPU maps memory in pages, so it misses a short overrun and the program goes on.
constexpr std::uint64_t kUnnoticedGlobalBytes = std::uint64_t{2} << 20;
constexpr std::uint64_t kUnnoticedOnChipBytes = std::uint64_t{64} << 10;

std::optional<Flaw> flaw_of(const Issuer& issuer, AccessKind kind, const Target& target,
                            std::uint64_t address, unsigned bytes) {
  const Warp& warp = issuer.warp;
  const Allocation* allocation = target.allocation;
  if (target.space == Space::kGlobal && allocation == nullptr) return Flaw::kNoObject;
  if (allocation != nullptr && target.size != allocation->size) return Flaw::kUnusable;
  if (target.space == Space::kShared &&
      rank_at(warp, address) >= warp.block->cluster->blocks.size()) {
    return Flaw::kOutsideCluster;
  }
  if (address % bytes != 0) return Flaw::kMisaligned;
  if (target.space == Space::kConst && kind != AccessKind::kLoad) return Flaw::kWriteToConstant;
  if (!target.holds(address, bytes)) return Flaw::kOverrun;
  if (takes_remote_as_own(warp, issuer.instruction, target)) return Flaw::kRemoteAsOwn;
  return std::nullopt;
}

bool overrun_goes_unnoticed(const Target& target, std::uint64_t address) {
  const std::uint64_t slack =
      target.space == Space::kGlobal ? kUnnoticedGlobalBytes : kUnnoticedOnChipBytes;
  return address - target.address + slack <= target.size + 2 * slack;
}

}  // namespace

bool admit(const Issuer& issuer, AccessKind kind, const Target& target, std::uint64_t address,
           unsigned bytes, bool essential) {
  const std::optional<Flaw> flaw = flaw_of(issuer, kind, target, address, bytes);
  if (!flaw) return true;
  const bool ends = essential || flaw != Flaw::kOverrun || !overrun_goes_unnoticed(target, address);
  issuer.warp.grid->announce(event::BadAccess{issuer, kind, target, address, bytes, *flaw, ends});
  if (!ends) return false;
  const std::string action = verb_of(kind) + " " + hex(address);
  if (flaw == Flaw::kMisaligned) {
    stop(issuer, LaunchResult::Outcome::kMisalignedAddress,
         {"misaligned", "a misaligned address ends the kernel", action, kAskTheChecks});
  }
  const bool overruns = flaw == Flaw::kOverrun || flaw == Flaw::kOutsideCluster;
  stop(issuer, LaunchResult::Outcome::kIllegalAddress,
       {overruns ? "out-of-bounds" : "invalid-pointer", "an illegal address ends the kernel",
        action, kAskTheChecks});
}

}  // namespace warpsim
