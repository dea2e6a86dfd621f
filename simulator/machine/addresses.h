// What an access to a bad address does: it is left out, or it ends the launch as on a GPU.
#pragma once

#include <cstdint>

#include "machine/warp.h"

namespace warpsim {

// Whether the instruction names, as its own block's, the shared memory of another.
inline bool takes_remote_as_own(const Warp& warp, const Instruction& instruction,
                                const Target& target) {
  return is_remote(warp, target) && instruction.memory.own_block_only &&
         instruction.role != Role::kAsyncCopy;
}

// Whether the thread may make its access. If it is `essential`, the answer is never no.
bool admit(const Issuer& issuer, AccessKind kind, const Target& target, std::uint64_t address,
           unsigned bytes, bool essential = false);

}  // namespace warpsim
