// The faults of one launch, with repeats folded.
#pragma once

#include <cstdint>
#include <deque>
#include <map>
#include <string>
#include <string_view>
#include <tuple>
#include <utility>
#include <vector>

#include "decode/source_map.h"
#include "warpsim/warpsim.h"

namespace warpsim {

class FaultLog {
 public:
  explicit FaultLog(std::string kernel) : kernel_(std::move(kernel)) {}

  // A new fault for the caller to describe, or null when one of the same kind, lines and object
  // has been added before.
  Fault* add(std::string_view kind, const Place& place, std::uint32_t other_line_id,
             const void* object);
  // Takes back a fault that turned out to follow from another.
  static void withdraw(Fault& fault) { fault.kind.clear(); }
  std::vector<Fault> take();

 private:
  std::string kernel_;
  std::deque<Fault> faults_;
  std::map<std::tuple<std::string_view, std::uint32_t, std::uint32_t, const void*>, Fault*> known_;
};

// "lane 3", or "lanes 0-15, 20".
std::string lanes_text(std::uint32_t lanes);

}  // namespace warpsim
