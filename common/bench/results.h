// What a benchmark finds.
#pragma once

#include <map>
#include <string>
#include <vector>

#include "common/common.cuh"

namespace warpwise {

struct Timing {
  std::string name;
  double ms = 0, ms_low = 0, ms_high = 0;  // the median, and the 10th and 90th percentiles
  int runs = 0;
  std::string method;
  double measured_share = 1;  // below 1 when the time is scaled up from a part of the work
};

struct Failure {
  std::string name, message;
};

// Named lists of numbers.
using Details = std::map<std::string, std::vector<double>>;

struct CaseResult {
  std::string name;
  Work work;
  std::vector<Timing> steps{}, peers{};
  std::vector<Failure> failures{};
  double items = 0;
  std::string details_step{};
  Details details{};
};

// Writes the results, with the machine that gave them, as JSON.
void write_report(const std::string& path, const std::string& topic, bool solutions,
                  const std::vector<CaseResult>& results);

// Writes what a run on the simulator found, case by case. ./course puts such runs together.
void write_cases(const std::string& path, const std::vector<CaseResult>& results);

}  // namespace warpwise
