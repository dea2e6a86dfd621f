// A launch in progress.
#pragma once

#include <cstdint>
#include <deque>
#include <map>
#include <string>
#include <vector>

#include "decode/linker.h"
#include "machine/launch.h"
#include "machine/warp.h"
#include "observers/checks/faults.h"
#include "observers/checks/monitor.h"

namespace warpsim {

// Thrown to end the launch, after its fault has been logged.
struct Stop {
  LaunchResult::Outcome outcome;
  SourceLine where;
  std::string who;
};

// A launch's parameters, eight bytes at a time. Any of them may be a pointer.
std::vector<std::uint64_t> parameter_words(const LaunchRequest& request);

struct Grid {
  Grid(const LaunchRequest& launch, AddressSpace& space)
      : request(launch),
        memory(space),
        linker(*launch.kernel->linker),
        faults(launch.kernel->name),
        monitor(*this) {}

  // The place to show for an instruction: inside a library function that was not inlined, the
  // place of the user's call.
  [[nodiscard]] std::uint32_t place_of(const Frame& frame, const Instruction& instruction) const;
  [[nodiscard]] const Place& place(std::uint32_t id) const { return linker.places()[id]; }

  // "thread (3,0)", and with `with_block` "thread (3,0) of block 7".
  [[nodiscard]] std::string thread_name(std::uint64_t block, unsigned thread,
                                        bool with_block = true) const;
  [[nodiscard]] std::string thread_name(const Warp& warp, unsigned lane) const;

  // Logs a fault of the warp's current frame. Null when it repeats an earlier one.
  Fault* report(const char* kind, const Warp& warp, const Instruction& instruction,
                const void* object = nullptr);
  [[noreturn]] void stop(LaunchResult::Outcome outcome, const Warp& warp,
                         const Instruction& instruction, unsigned lane) const;

  const LaunchRequest& request;
  AddressSpace& memory;
  Linker& linker;
  FaultLog faults;
  Monitor monitor;

  std::map<const Function*, Activity> activities;
  std::deque<Frame> frames;
  Allocation* workspace = nullptr;  // of a cooperative launch, for its grid barrier

  std::uint64_t memory_version = 0;  // counts the changes that a waiting thread could see
  std::uint64_t instructions = 0;
  std::uint64_t clock_skew = 0;  // %clock less `instructions`
  std::uint64_t next_budget_check = 0;
  std::uint64_t blocks_started = 0, blocks_done = 0;
};

}  // namespace warpsim
