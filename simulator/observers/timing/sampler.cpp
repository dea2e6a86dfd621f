#include "observers/timing/sampler.h"

#include <cmath>
#include <numeric>

#include "observers/timing/sharing.h"
#include "observers/timing/tracer.h"
#include "observers/timing/undo.h"

namespace warpsim::timing {
namespace {

// These bound what an estimate costs. The host does some tens of millions of work in a second.
constexpr double kLongestBlock = 30e6;
constexpr double kEvenSurvey = 2e6, kUnevenSurvey = 30e6;
constexpr std::size_t kEvenClusters = 64, kMostClusters = 4096;
constexpr double kSharingWork = 6e6;
constexpr std::uint64_t kPilotInstructions = 4096, kFewestInstructions = 256;

// A launch is uneven if its longest block is this much above the mean.
constexpr double kUneven = 1.25;

}  // namespace

Sampler::Sampler(LaunchRequest request, AddressSpace& memory, const Code& code,
                 const Constants& constants, unsigned resident)
    : request_(std::move(request)),
      memory_(memory),
      code_(code),
      constants_(constants),
      wave_(std::uint64_t{resident} * constants.gpu().multiprocessors),
      cluster_size_(request_.cluster.count()),
      watch_(code, constants) {
  request_.seed = 0;
  request_.has_company = false;
  request_.print = [this](const std::string& /*text*/) { return printed_ = true; };
  const Clusters pair = next_in_survey(2);
  double work = 0, instructions = 0;
  for (const Length& length : run(pair, kPilotInstructions, nullptr)) {
    together_ = together_ || length.stuck;
    work += length.done;
    instructions += static_cast<double>(length.longest_warp);
  }
  together_ = together_ || request_.cooperative;
  work_per_instruction_ = work / instructions;
  add_to_survey(together_ ? first_clusters(wave_) : pair);
}

std::vector<Length> Sampler::run(Clusters clusters, std::uint64_t warp_instructions,
                                 Observer* observer) {
  request_.sample = {std::move(clusters), warp_instructions};
  Undo undo;
  Meter meter(*request_.kernel->entry);
  std::vector<Observer*> observers = {&undo, &meter};
  if (observer != nullptr) observers.push_back(observer);
  const LaunchResult result = run_launch(request_, memory_, observers);
  if (result.outcome != LaunchResult::Outcome::kCompleted) {
    throw NoEstimate(result.cause.message.empty() ? "it does not run to its end"
                                                  : result.cause.message);
  }
  return meter.lengths();
}

Sampler::Clusters Sampler::first_clusters(std::uint64_t count) const {
  Clusters clusters((std::min(count, blocks()) + cluster_size_ - 1) / cluster_size_);
  std::iota(clusters.begin(), clusters.end(), 0);
  return clusters;
}

std::uint64_t Sampler::limit_for(double work) const {
  return std::max(static_cast<std::uint64_t>(work / work_per_instruction_), kFewestInstructions);
}

// Steps of the golden ratio spread evenly, whatever the grid's shape. Each is paired with its
// mirror image, so that work which grows along the grid averages out. The ends are tried too.
Sampler::Clusters Sampler::next_in_survey(std::size_t count) {
  constexpr double kGolden = 0.6180339887498949;
  constexpr std::uint64_t kDrawOfEnds = 8;
  const std::uint64_t all = blocks() / cluster_size_;
  std::set<std::uint64_t> chosen;
  while (chosen.size() < std::min<std::uint64_t>(count, all - lengths_.size())) {
    const double place =
        ++draws_ == kDrawOfEnds ? 0 : std::fmod(static_cast<double>(draws_) * kGolden, 1) / 2;
    const auto cluster = static_cast<std::uint64_t>(place * static_cast<double>(all));
    for (const std::uint64_t each : {cluster, all - 1 - cluster}) {
      if (lengths_.count(each) == 0) chosen.insert(each);
    }
  }
  return {chosen.begin(), chosen.end()};
}

void Sampler::add_to_survey(const Clusters& clusters) {
  const auto at_once = static_cast<double>((together_ ? clusters.size() : 1) * cluster_size_);
  const std::vector<Length> lengths = run(clusters, limit_for(kLongestBlock / at_once), &watch_);
  for (std::size_t i = 0; i < lengths.size(); ++i) {
    const Length& length = lengths[i];
    if (length.cut_short && !length.foreseen) {
      throw NoEstimate("a block is too long to run, and no loop counter says how long");
    }
    const double share = length.whole / static_cast<double>(cluster_size_);
    lengths_[clusters[i / cluster_size_]] += share;
    surveyed_length_ += share;
    surveyed_work_ += length.done;
    cut_short_ = cut_short_ || length.cut_short;
  }
}

void Sampler::survey() {
  const auto wants_more = [&] {
    // Data can make a few blocks long, where no others show it.
    const bool suspect = is_uneven() || !watch_.use().steering.empty();
    return lengths_.size() < std::min<std::uint64_t>(suspect ? kMostClusters : kEvenClusters,
                                                     blocks() / cluster_size_) &&
           surveyed_work_ < (is_uneven() ? kUnevenSurvey : kEvenSurvey) / 2;
  };
  while (!together_ && wants_more()) add_to_survey(next_in_survey(lengths_.size()));
}

double Sampler::length_of(std::uint64_t block) const {
  const std::uint64_t cluster = block / cluster_size_;
  const auto after = lengths_.lower_bound(cluster);
  if (after == lengths_.begin()) return after->second;
  const auto before = std::prev(after);
  if (after == lengths_.end()) return together_ ? mean_length() : before->second;
  return (after->first - cluster <= cluster - before->first ? after : before)->second;
}

std::uint64_t Sampler::longest_block() const {
  const auto shorter = [](const auto& a, const auto& b) { return a.second < b.second; };
  return std::max_element(lengths_.begin(), lengths_.end(), shorter)->first * cluster_size_;
}

bool Sampler::is_uneven() const { return length_of(longest_block()) > kUneven * mean_length(); }

std::vector<BlockTrace> Sampler::trace(const std::vector<std::uint64_t>& wanted, double budget) {
  Clusters clusters;
  double total = 0;
  for (std::size_t i = 0; i < wanted.size(); ++i) {
    if (i % cluster_size_ == 0) clusters.push_back(wanted[i] / cluster_size_);
    total += length_of(wanted[i]);
  }
  double each = total <= 2 * budget ? 2 * budget : budget / static_cast<double>(wanted.size());
  std::size_t skip = 0;
  if (together_) {
    clusters = first_clusters(std::max<std::uint64_t>(wave_, wanted.size()));
    skip = (clusters.size() * cluster_size_ - wanted.size()) / 2;
    each = std::min(each, kLongestBlock / static_cast<double>(clusters.size() * cluster_size_));
  }
  Tracer tracer(code_, buffers_, skip, wanted.size());
  const std::vector<Length> lengths = run(clusters, limit_for(each), &tracer);
  std::vector<BlockTrace> traces = tracer.take();
  for (std::size_t i = 0; i < traces.size(); ++i) {
    const Length& length = lengths[skip + i];
    traces[i].work = length.done;
    traces[i].whole_work =
        length.cut_short ? std::max(length_of(wanted[i]), length.done) : length.done;
  }
  return traces;
}

std::vector<SectorCost> Sampler::sector_costs() {
  const double affordable = kSharingWork / mean_length();
  const Clusters clusters =
      first_clusters(std::max(2 * wave_, static_cast<std::uint64_t>(affordable)));
  const std::uint64_t count = clusters.size() * cluster_size_;
  const double each = kSharingWork / static_cast<double>(count);
  const std::uint64_t limit = limit_for(each < mean_length() ? each : 4 * each);
  const double of_each =
      std::min(static_cast<double>(limit) * work_per_instruction_ / mean_length(), 1.0);
  Sharing sharing(
      constants_, buffers_,
      {count, wave_, of_each, static_cast<double>(count) / static_cast<double>(blocks())});
  if (buffers_.all().size() > 1) run(clusters, limit, &sharing);
  return sharing.costs();
}

}  // namespace warpsim::timing
