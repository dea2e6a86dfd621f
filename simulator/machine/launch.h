// Running one kernel: all that the runtime needs of the machine, with machine/program.h.
#pragma once

#include <cstddef>
#include <cstdint>
#include <functional>
#include <map>
#include <string>
#include <vector>

#include "machine/memory/address_space.h"
#include "machine/program.h"
#include "warpsim/warpsim.h"

namespace warpsim {

class Observer;

constexpr unsigned kMaxClusterBlocks = 16;

// Part of a launch, run for what it shows of the whole. Its results mean nothing. Threads that wait
// for something which is left out raise no fault: their cluster is abandoned.
struct Sample {
  // By number, x running fastest, in the order in which they start. Without clusters, each block is
  // one. Empty for all.
  std::vector<std::uint64_t> clusters;
  // A warp that has run this many instructions stops at its next loop or call. 0 for no limit.
  std::uint64_t warp_instructions = 0;

  [[nodiscard]] bool is_whole() const { return clusters.empty() && warp_instructions == 0; }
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
  std::uint64_t number = 1;  // %gridid
  unsigned multiprocessors = 1;
  // How many blocks fit on the device at once. A block that waits for a later one hangs.
  std::uint64_t resident_blocks = 1;
  bool cooperative = false;
  bool has_company = false;  // on a GPU, the host or other work could write while it runs
  std::uint64_t seed = 0;
  std::uint64_t instruction_limit = 0;  // warp instructions
  Sample sample;
  std::size_t stack_bytes = 1024;                   // cudaLimitStackSize
  std::size_t printf_bytes = std::size_t{1} << 20;  // cudaLimitPrintfFifoSize
  // What the assembler gave each function on the stack, by mangled name, where that is known.
  const std::map<std::string, std::size_t>* stack_frames = nullptr;
  // The most that may run blocks at once, if nobody watches and their order cannot matter.
  unsigned host_threads = 1;
  // Takes the text of one thread's printf. Returning false ends the launch with a `limit` fault.
  std::function<bool(const std::string&)> print;
  // Called every few milliseconds, by one host thread at a time. Returning false stops the launch
  // as kInterrupted.
  std::function<bool(std::uint64_t blocks_done, std::uint64_t warp_instructions)> progress;
};

struct LaunchResult {
  // How a GPU would have ended the launch, or why the simulator did.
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
  // Where and why, unless it completed. Of a bad access or a hang, the checks can say more. An
  // interruption has only its line, and the thread as its note.
  Fault cause;
  std::uint64_t instructions = 0;  // of all warps, with those that decoding adds
};

// The request's shape has been checked against the device's limits.
LaunchResult run_launch(const LaunchRequest& request, AddressSpace& memory,
                        const std::vector<Observer*>& observers = {});

}  // namespace warpsim
