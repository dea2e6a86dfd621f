// What stays the same throughout a launch, and the names that reports give to its parts.
#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "decode/linker.h"
#include "machine/launch.h"
#include "machine/warp.h"

namespace warpsim {

struct LaunchContext {
  LaunchContext(const LaunchRequest& launch, AddressSpace& space)
      : request(launch), memory(space), linker(*launch.kernel->linker) {}

  // The place to show for an instruction: inside a library function that was not inlined, the
  // place of the user's call.
  [[nodiscard]] std::uint32_t place_of(const Frame& frame, const Instruction& instruction) const;
  [[nodiscard]] const Place& place(std::uint32_t id) const { return linker.places()[id]; }

  // "thread (3,0)", and with `with_block` "thread (3,0) of block 7".
  [[nodiscard]] std::string thread_name(std::uint64_t block, unsigned thread,
                                        bool with_block = true) const;
  [[nodiscard]] std::string thread_name(const Warp& warp, unsigned lane) const;
  // "shared memory `tile`", or a description where there is no name.
  [[nodiscard]] std::string target_name(const Target& target) const;
  [[nodiscard]] std::string allocation_name(const Allocation& allocation) const;

  // The parameters, eight bytes at a time. Any of them may be a pointer.
  [[nodiscard]] std::vector<std::uint64_t> parameter_words() const;

  const LaunchRequest& request;
  AddressSpace& memory;
  Linker& linker;
};

std::string hex(std::uint64_t value);
// "reads", "writes" or "updates".
std::string verb_of(AccessKind kind);

}  // namespace warpsim
