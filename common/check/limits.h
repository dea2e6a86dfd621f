// Limits on the simulator's counters: how a check tells one technique from another.
#pragma once

#include <warpsim/warpsim.h>

#include <cstddef>
#include <cstdint>
#include <string>
#include <vector>

#include "common/check/run.h"

namespace warpwise {

// A counter, a sum of counters, or a ratio of two such sums.
class Metric {
 public:
  using Field = std::uint64_t warpsim::Counters::*;

  Metric(const char* name, Field field);

  Metric operator+(const Metric& other) const;
  Metric operator/(const Metric& other) const;
  // Divided by a known count: counter::barriers.per(blocks, "block").
  [[nodiscard]] Metric per(double count, const std::string& unit) const;

  [[nodiscard]] const std::string& name() const { return name_; }
  [[nodiscard]] bool is_ratio() const { return !denominator_.empty(); }
  // A ratio of nothing to nothing is 0.
  [[nodiscard]] double of(const warpsim::Counters& counters) const;
  // How much a part of a run, with these counters, pushes the whole above `limit`.
  [[nodiscard]] double excess(const warpsim::Counters& counters, double limit) const;

 private:
  std::string name_;
  std::vector<Field> numerator_, denominator_;
  double divisor_ = 1;
};

// counter::global_load_bytes, and so on for every counter of the simulator.
namespace counter {
#define WARPWISE_DECLARE(name) extern const Metric name;
WARPSIM_COUNTERS(WARPWISE_DECLARE)
#undef WARPWISE_DECLARE
}  // namespace counter

// Refuse a run with the counter, the figure reached, the figure wanted, the line that is most to
// blame, and `advice`. They are for technique cases: a GPU has no counters to give.
void expect_at_most(const Run& run, const Metric& metric, double limit, const std::string& advice);
void expect_at_least(const Run& run, const Metric& metric, double limit, const std::string& advice);

// Refuses a run whose kernels did not load the input and store the output. A global atomic counts
// as a store. Does nothing with a run that has no counters.
void expect_gpu_did_the_work(const Run& run, std::size_t input_bytes, std::size_t output_bytes);

// The same, for a step that takes and leaves its data in device memory: it also refuses any copy to
// the host, where the CPU could do a part of the work.
void expect_gpu_worked_alone(const Run& run, std::size_t input_bytes, std::size_t output_bytes);

}  // namespace warpwise
