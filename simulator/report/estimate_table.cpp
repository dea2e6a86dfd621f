#include "report/estimate_table.h"

#include <algorithm>
#include <cctype>
#include <cmath>
#include <iomanip>
#include <sstream>

#include "report/fault_text.h"

namespace warpsim {
namespace {

constexpr std::size_t kMostRows = 20;
constexpr std::size_t kLongestName = 48;
constexpr double kBusy = 60;  // per cent
constexpr double kSameTime = 0.05;

std::string limit_text(const Estimate& estimate) {
  if (estimate.bound == "launch") return "mostly the cost of a launch";
  const auto busiest = std::find_if(estimate.units.begin(), estimate.units.end(),
                                    [&](const auto& unit) { return unit.name == estimate.unit; });
  const std::string busy =
      estimate.unit + " " + std::to_string(std::lround(busiest->busy)) + "% busy";
  if (estimate.bound == "balanced") return "balanced: " + busy;
  if (estimate.bound != "latency" || busiest->busy >= kBusy)
    return estimate.bound + " bound: " + busy;
  const std::string part = estimate.waves < 1 ? ", on " + counted(estimate.busy_sms, "SM") : "";
  return "latency bound" + part + ": main stall " + estimate.stall;
}

// Three digits, and no exponent.
std::string milliseconds(double ms) {
  std::ostringstream text;
  text << std::fixed
       << std::setprecision(std::max(2 - static_cast<int>(std::floor(std::log10(ms))), 0)) << ms;
  return text.str() + " ms";
}

}  // namespace

void EstimateTable::add(const Launch& launch) {
  const std::string name = launch.name.size() > kLongestName
                               ? launch.name.substr(0, kLongestName - 3) + "..."
                               : launch.name;
  if (!launch.estimate) return leave_out(name, launch.no_estimate);
  gpu_ = launch.estimate->gpu;
  const std::string text =
      name + "<<<" + extent_text(launch.grid) + ", " + extent_text(launch.block) + ">>>";
  for (auto [place, end] = places_.equal_range(text); place != end; ++place) {
    Row& row = rows_[place->second];
    if (std::abs(row.estimate->ms / launch.estimate->ms - 1) > kSameTime) continue;
    ++row.count;
    return;
  }
  places_.emplace(text, rows_.size());
  rows_.push_back({text, launch.estimate, 1});
}

void EstimateTable::note_events(const std::string& gpu) {
  gpu_ = gpu;
  events_ = true;
}

std::string EstimateTable::text() const {
  std::string gpu = gpu_;
  for (char& letter : gpu) letter = static_cast<char>(std::toupper(letter));
  std::vector<Row> rows = rows_;
  if (rows.size() > kMostRows) {
    const auto total = [](const Row& row) {
      return row.estimate->ms * static_cast<double>(row.count);
    };
    std::stable_sort(rows.begin(), rows.end(),
                     [&](auto& a, auto& b) { return total(a) > total(b); });
    rows.resize(kMostRows);
  }
  std::size_t width = 0;
  for (const Row& row : rows) width = std::max(width, row.launch.size());

  std::ostringstream out;
  if (!rows.empty()) out << "warpsim: estimated for the " << gpu << ", not measured:\n";
  for (const auto& [launch, estimate, count] : rows) {
    out << "  " << std::left << std::setw(static_cast<int>(width)) << launch << std::right
        << std::setw(13) << milliseconds(estimate->ms) << "  " << limit_text(*estimate)
        << (count > 1 ? "; each of " + std::to_string(count) : "") << '\n';
    if (!estimate->caveat.empty()) out << "    " << estimate->caveat << '\n';
  }
  if (rows.size() < rows_.size())
    out << "  and " << rows_.size() - rows.size() << " that take less\n";
  for (const auto& [work, reason] : left_out_)
    out << "warpsim: no estimate for " << work << ": " << reason << ".\n";
  if (events_) {
    out << "warpsim: times from CUDA events are estimates for the " << gpu
        << (left_out_.empty() ? "" : ", and leave that work out")
        << ". The CPU's clocks time the simulator.\n";
  }
  return out.str();
}

}  // namespace warpsim
