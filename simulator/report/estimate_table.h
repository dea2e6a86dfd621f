// The closing lines of a run: each kernel's estimated time, and what limits it.
#pragma once

#include <map>
#include <string>
#include <vector>

#include "warpsim/warpsim.h"

namespace warpsim {

class EstimateTable {
 public:
  // Launches of one kernel and shape share a row, unless their times differ.
  void add(const Launch& launch);
  void leave_out(const std::string& work, const std::string& reason) { left_out_[work] = reason; }
  void note_events(const std::string& gpu);

  // Empty if nothing was estimated, or asked to be.
  [[nodiscard]] std::string text() const;

 private:
  struct Row {
    std::string launch;
    std::shared_ptr<const Estimate> estimate;
    std::uint64_t count = 0;
  };

  std::string gpu_;
  std::vector<Row> rows_;
  std::multimap<std::string, std::size_t> places_;  // in rows_, by launch
  std::map<std::string, std::string> left_out_;
  bool events_ = false;
};

}  // namespace warpsim
