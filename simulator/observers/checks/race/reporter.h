// Puts a race into words.
#pragma once

#include <cstdint>
#include <map>
#include <set>
#include <string>
#include <tuple>

#include "observers/checks/race/history.h"
#include "observers/checks/race/ordering.h"

namespace warpsim {

class RaceReporter {
 public:
  RaceReporter(Watch& watch, const HappensBefore& order) : watch_(watch), order_(order) {}

  // Between `lane` of the request, whose stamp is `stamp`, and the access of `earlier`.
  void report(const Request& request, const Stamp& stamp, unsigned lane, const History& history,
              Mark earlier);

  // Whether a race was reported on this SharedVariable or Allocation.
  [[nodiscard]] bool names(const void* object) const { return objects_.count(object) != 0; }

  // How far apart the two threads are. The farthest pair decides the remedy.
  enum class Reach : std::uint8_t { kWarp, kBlock, kCluster, kGrid };

 private:
  struct Entry {
    Fault* fault = nullptr;
    Reach reach = Reach::kWarp;
    std::string remedy_for_block;
  };

  void prefer_block_barriers();

  Watch& watch_;
  const HappensBefore& order_;
  std::map<std::tuple<std::uint32_t, std::uint32_t, const void*>, Entry> entries_;
  std::set<const void*> objects_;
};

}  // namespace warpsim
