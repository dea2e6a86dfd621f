#include "common/check/limits.h"

#include <map>
#include <stdexcept>
#include <utility>

#include "common/check/outcome.h"
#include "common/support/text.h"

namespace warpwise {
namespace {

enum class Bound { kAtMost, kAtLeast };

double sum(const std::vector<Metric::Field>& fields, const warpsim::Counters& counters) {
  std::uint64_t total = 0;
  for (const Metric::Field field : fields) total += counters.*field;
  return static_cast<double>(total);
}

// The line that does most to break the limit, quoted with its own figure. No line can be blamed
// for a plain count that is too low.
std::string blame(const Run& run, const Metric& metric, Bound bound, double limit) {
  std::map<std::pair<std::string, int>, warpsim::Counters> lines;
  for (const warpsim::Launch& launch : run.launches) {
    for (const warpsim::LineProfile& line : launch.lines) {
      if (line.where.line > 0) lines[{line.where.file, line.where.line}] += line.counters;
    }
  }
  std::string text;
  double worst = 0;
  for (const auto& [where, counters] : lines) {
    const double excess = metric.excess(counters, limit) * (bound == Bound::kAtMost ? 1 : -1);
    if (excess <= worst) continue;
    worst = excess;
    text = quote({where.first, where.second}) + "     " + figure(metric.of(counters)) + " here\n\n";
  }
  return text;
}

void expect_within(const Run& run, const Metric& metric, Bound bound, double limit,
                   const std::string& advice) {
  if (!run.has_counters) throw std::logic_error("a limit on counters belongs in a TECHNIQUE_CASE");
  const double value = run.value(metric);
  if (bound == Bound::kAtMost ? value <= limit : value >= limit) return;
  refuse(metric.name() + ": " + figure(value) + ", but this step wants " +
             (bound == Bound::kAtMost ? "at most " : "at least ") + figure(limit),
         blame(run, metric, bound, limit) + advice);
}

}  // namespace

namespace counter {
#define WARPWISE_DEFINE(name) const Metric name(#name, &warpsim::Counters::name);
WARPSIM_COUNTERS(WARPWISE_DEFINE)
#undef WARPWISE_DEFINE
}  // namespace counter

Metric::Metric(const char* name, Field field) : name_(name), numerator_{field} {}

Metric Metric::operator+(const Metric& other) const {
  if (is_ratio() || other.is_ratio() || divisor_ != other.divisor_) {
    throw std::logic_error("add counters first, and divide afterwards");
  }
  Metric total = *this;
  total.name_ += " + " + other.name_;
  total.numerator_.insert(total.numerator_.end(), other.numerator_.begin(), other.numerator_.end());
  return total;
}

Metric Metric::operator/(const Metric& other) const {
  if (is_ratio() || other.is_ratio())
    throw std::logic_error("a ratio cannot be divided by counters");
  const auto grouped = [](const Metric& metric) {
    return metric.numerator_.size() > 1 ? "(" + metric.name_ + ")" : metric.name_;
  };
  Metric ratio = *this;
  ratio.name_ = grouped(*this) + " / " + grouped(other);
  ratio.denominator_ = other.numerator_;
  ratio.divisor_ /= other.divisor_;
  return ratio;
}

Metric Metric::per(double count, const std::string& unit) const {
  Metric scaled = *this;
  scaled.name_ += " per " + unit;
  scaled.divisor_ *= count;
  return scaled;
}

double Metric::of(const warpsim::Counters& counters) const {
  const double above = sum(numerator_, counters) / divisor_;
  return is_ratio() && above > 0 ? above / sum(denominator_, counters) : above;
}

double Metric::excess(const warpsim::Counters& counters, double limit) const {
  return sum(numerator_, counters) / divisor_ - limit * sum(denominator_, counters);
}

void expect_at_most(const Run& run, const Metric& metric, double limit, const std::string& advice) {
  expect_within(run, metric, Bound::kAtMost, limit, advice);
}

void expect_at_least(const Run& run, const Metric& metric, double limit,
                     const std::string& advice) {
  expect_within(run, metric, Bound::kAtLeast, limit, advice);
}

void expect_gpu_did_the_work(const Run& run, std::size_t input_bytes, std::size_t output_bytes) {
  if (!run.has_counters) return;
  const char* summary = "the GPU did not do the work";
  if (run.launches.empty()) {
    refuse(summary, "No kernel was launched. A kernel has to compute the result, not the CPU.");
  }
  const warpsim::Counters total = run.total();
  const std::uint64_t loaded = total.global_load_bytes + total.bulk_load_bytes;
  const std::uint64_t stored =
      total.global_store_bytes + total.bulk_store_bytes + total.global_atomics * sizeof(double);
  if (loaded >= input_bytes && stored >= output_bytes) return;
  refuse(summary,
         format("Kernels loaded %zu bytes and stored %zu, but the input alone is %zu bytes and the "
                "output %zu.\nKernels have to compute all of the result, not the CPU.",
                loaded, stored, input_bytes, output_bytes));
}

void expect_gpu_worked_alone(const Run& run, std::size_t input_bytes, std::size_t output_bytes) {
  expect_gpu_did_the_work(run, input_bytes, output_bytes);
  for (const warpsim::Operation& operation : run.operations) {
    if (operation.direction != warpsim::Operation::Direction::kDeviceToHost) continue;
    refuse("the GPU did not do all the work",
           "This copies data to the host. The input and the output are both in device memory,\n"
           "and kernels have to do everything in between.",
           operation.where);
  }
}

}  // namespace warpwise
