// A launch is a function of its arguments and of the buffers that it touches. When those are byte
// for byte what they were before an earlier run, as in a timing loop, that run's outcome is used.
#pragma once

#include <cstdint>
#include <string>
#include <unordered_map>
#include <vector>

#include "machine/memory/memory.h"
#include "runtime/kernels/run.h"
#include "runtime/kernels/snapshots.h"

namespace warpsim {

class Repeats {
 public:
  // Its snapshots take at most half as much as simulated memory may.
  explicit Repeats(Memory& memory) : memory_(memory), snapshots_(memory.capacity() / 2) {}

  // As run_kernel().
  Run run(const LaunchRequest& request, Watching watching);
  void forget() { histories_.clear(); }

 private:
  class Witness;

  struct Change {
    std::shared_ptr<Buffer> buffer;
    SnapshotPtr before, after;  // the same if it did not change
  };

  struct Precedent {
    std::vector<Change> changes;
    Run run;
    unsigned misses = 0;  // since it was last of use
  };

  // Of the launches that have the same kernel, shape and arguments.
  struct History {
    std::vector<Precedent> precedents;
    std::uint64_t instructions = 0, bytes = 0;  // of the last run that was witnessed
    std::uint64_t misses = 0;
  };

  const Run* repeat(History& history, int device);
  // Keeps the run as a precedent if its buffers take at most `most_bytes`.
  Run run_witnessed(History& history, LaunchRequest request, Watching watching,
                    std::uint64_t most_bytes);
  void drop_freed();

  Memory& memory_;
  Snapshots snapshots_;
  std::uint64_t frees_seen_ = 0;
  std::unordered_map<std::string, History> histories_;
};

}  // namespace warpsim
