// Calls into a step, and records what it did.
#pragma once

#include <warpsim/warpsim.h>

#include <cstdint>
#include <functional>
#include <map>
#include <optional>
#include <string>

namespace warpwise {

class Metric;

// One call of a step. On a GPU the simulator's part, the Recording, is empty.
struct Run : warpsim::Recording {
  std::string label;
  std::string out, err;            // what it printed, kernels included
  std::optional<int> exit_status;  // set when it called exit()
  bool has_counters = false;       // not on a GPU, nor in a SCALE_CASE

  // Summed over all launches.
  [[nodiscard]] warpsim::Counters total() const;
  [[nodiscard]] double value(const Metric& metric) const;
  // How often it called a function of the runtime API.
  [[nodiscard]] std::uint64_t calls(const std::string& function) const;
};

// Calls `body` and waits for the device. Refuses a fault, a leak, a CUDA error, a call of exit()
// and a changed Input. `label` completes "Seen with ...": "n = 33".
Run run(const std::string& label, const std::function<void()>& body);

// The same, but it refuses nothing: for a step whose task is to meet an error.
Run observe(const std::string& label, const std::function<void()>& body);

// For the simulator's later runs in this case: the order of blocks and warps, and the most warp
// instructions that one launch may take.
void set_seed(std::uint64_t seed);
void set_instruction_limit(std::uint64_t warp_instructions);
// Whether they are checked and counted, as they are in all but a SCALE_CASE.
void set_checks(bool on);

// What the step has shown of itself in all runs so far.
struct Habits {
  std::map<std::string, std::uint64_t> bytes_moved;  // by each kernel, in global memory
  bool asks_the_device = false;                      // for its size, or for an occupancy
};
const Habits& habits();

}  // namespace warpwise
