// Running one kernel: all that the runtime needs of the interpreter, with machine/program.h.
#pragma once

#include <cstddef>
#include <cstdint>
#include <functional>
#include <string>
#include <vector>

#include "machine/memory/address_space.h"
#include "machine/program.h"
#include "warpsim/warpsim.h"

namespace warpsim {

constexpr unsigned kMaxClusterBlocks = 16;

enum class AccessKind : std::uint8_t { kLoad, kStore, kAtomic };

// A range of global memory that a kernel has just touched.
struct GlobalTouch {
  const Allocation& allocation;
  std::size_t offset, bytes;
  AccessKind kind;
  const SourceLine& where;    // lives as long as the Program
  bool strong = false;        // a volatile, relaxed, acquire or release load or store
  bool system_scope = false;  // an atomic that the host's atomics may meet
  bool early = false;         // in a dependent launch, ahead of griddepcontrol.wait
};

struct LaunchRequest {
  const Kernel* kernel = nullptr;
  Extent grid, block;
  Extent cluster;  // in blocks; it divides the grid
  bool explicit_cluster = false;
  bool dependent = false;  // may start before the kernel ahead of it has ended
  std::size_t dynamic_shared_bytes = 0;
  std::vector<std::byte> parameters;  // laid out as Kernel::parameters says
  int device = 0;
  unsigned multiprocessors = 1;
  // How many blocks fit on the device at once. A block that waits for a later one hangs.
  std::uint64_t resident_blocks = 1;
  bool cooperative = false;
  bool has_company = false;   // on a GPU, the host or other work could write while it runs
  bool name_buffers = false;  // in access samples; it costs a look at the host's debug information
  std::uint64_t seed = 0;
  std::uint64_t instruction_limit = 0;  // warp instructions
  // Takes the text of one thread's printf. Returning false ends the launch with a `limit` fault.
  std::function<bool(const std::string&)> print;
  // Called every few milliseconds. Returning false stops the launch as kInterrupted.
  std::function<bool(std::uint64_t blocks_done, std::uint64_t warp_instructions)> progress;
  // Optional, and slow: for launches that may run at the same time as other work.
  std::function<void(const GlobalTouch&)> on_global_touch;
};

struct LaunchResult {
  // How a GPU would have ended the launch, or why the simulator did. Each but kCompleted and
  // kInterrupted comes with a fault.
  enum class Outcome : std::uint8_t {
    kCompleted,
    kIllegalAddress,
    kMisalignedAddress,
    kAssert,
    kTrap,
    kHang,
    kLimit,
    kUnsupported,
    kInterrupted,
  };

  Outcome outcome = Outcome::kCompleted;
  std::vector<Fault> faults;  // repeats within the launch are folded
  Counters counters;
  std::vector<LineProfile> lines;
  // Every block let the next kernel start, or ended, without waiting for the kernel before.
  bool releases_early = false;
  SourceLine stopped_at;   // unless completed
  std::string stopped_in;  // likewise: "thread (3,0) of block 7"
};

// The request's shape has been checked against the device's limits.
LaunchResult run_launch(const LaunchRequest& request, AddressSpace& memory);

}  // namespace warpsim
