// Runs parts of one launch, and leaves memory as it was.
#pragma once

#include <cstdint>
#include <map>
#include <vector>

#include "machine/launch.h"
#include "observers/timing/buffer_use.h"
#include "observers/timing/meter.h"

namespace warpsim::timing {

// Blocks are numbered in the order in which a GPU starts them, those of a cluster together.
class Sampler {
 public:
  // `resident` is how many blocks fit on a multiprocessor.
  Sampler(LaunchRequest request, AddressSpace& memory, const Code& code, const Constants& constants,
          unsigned resident);

  // Runs the first two blocks of the survey. Launches that differ in this take different times.
  [[nodiscard]] double signature() const { return mean_length() + watch_.collisions(); }
  // Runs a spread of blocks, and more of them if they are uneven.
  void survey();

  [[nodiscard]] std::uint64_t blocks() const { return request_.grid.count(); }
  [[nodiscard]] double mean_length() const {
    return surveyed_length_ / static_cast<double>(lengths_.size());
  }
  // That of the nearest block that was surveyed.
  [[nodiscard]] double length_of(std::uint64_t block) const;
  [[nodiscard]] std::uint64_t longest_block() const;
  [[nodiscard]] bool is_uneven() const;
  // The launch's work, as a multiple of that which watch() has seen.
  [[nodiscard]] double scale() const {
    return mean_length() * static_cast<double>(blocks()) / surveyed_work_;
  }
  [[nodiscard]] const BufferWatch& watch() const { return watch_; }
  [[nodiscard]] bool was_cut_short() const { return cut_short_; }
  [[nodiscard]] bool blocks_wait() const { return together_ && !request_.cooperative; }
  [[nodiscard]] bool printed() const { return printed_; }

  // Each block is cut short where all of them together would pass `budget`.
  std::vector<BlockTrace> trace(const std::vector<std::uint64_t>& blocks, double budget);
  // For the buffers of all traces so far.
  std::vector<SectorCost> sector_costs();

 private:
  using Clusters = std::vector<std::uint64_t>;

  std::vector<Length> run(Clusters clusters, std::uint64_t warp_instructions, Observer* observer);
  [[nodiscard]] Clusters first_clusters(std::uint64_t blocks) const;
  [[nodiscard]] Clusters next_in_survey(std::size_t count);
  void add_to_survey(const Clusters& clusters);
  // What a warp may run if a block may do `work`.
  [[nodiscard]] std::uint64_t limit_for(double work) const;

  LaunchRequest request_;
  AddressSpace& memory_;
  const Code& code_;
  const Constants& constants_;
  std::uint64_t wave_, cluster_size_;
  BufferNumbers buffers_;
  BufferWatch watch_;

  bool together_ =
      false;  // blocks wait for each other, so only the first ones can run, and all at once
  double work_per_instruction_ = 1;          // a block's, for each of its longest warp
  std::map<std::uint64_t, double> lengths_;  // by cluster, the mean of its blocks'
  std::uint64_t draws_ = 0;
  double surveyed_length_ = 0, surveyed_work_ = 0;
  bool cut_short_ = false, printed_ = false;
};

}  // namespace warpsim::timing
