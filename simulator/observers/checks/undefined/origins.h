// Where undefined values came from, and the fault when one is used.
#pragma once

#include <cstddef>
#include <cstdint>
#include <deque>
#include <functional>
#include <map>
#include <tuple>
#include <utility>
#include <vector>

#include "observers/checks/watch.h"

namespace warpsim {

struct Origin {
  enum class Kind : std::uint8_t {
    kRegister,
    kLocal,
    kShared,
    kGlobal,
    kAbsentLane,  // a shuffle's source took no part
    kCopy,        // stands in the destination of an asynchronous copy until it is waited for
    kEarlyRead,   // of such a destination
  };

  Kind kind = Kind::kRegister;
  std::uint32_t place = 0;
  const void* object = nullptr;  // a SharedVariable or an Allocation
  // Of the first time: the element read, the source lane, or the place of the copy.
  std::size_t detail = 0;
  std::uint64_t block = 0;
  unsigned thread = 0;
};

class Origins {
 public:
  explicit Origins(Watch& watch) : watch_(watch) {}

  OriginId add(Origin::Kind kind, const Warp& warp, const Instruction& instruction, unsigned lane,
               const void* object = nullptr, std::size_t detail = 0);
  const Origin& operator[](OriginId id) const { return origins_[id]; }

  // `use` completes "the value ...": "decides a branch".
  void report(Taint taint, const Warp& warp, const Instruction& instruction, const char* use);

  // A read that came too early because of a race is that race's symptom.
  void withdraw_reports(const std::function<bool(const void*)>& has_race);

 private:
  void describe(Fault& fault, const Origin& origin) const;

  Watch& watch_;
  std::deque<Origin> origins_{kFirstOrigin};
  std::map<std::tuple<Origin::Kind, std::uint32_t, const void*>, OriginId> known_;
  std::vector<std::pair<Fault*, const void*>> reports_;
};

}  // namespace warpsim
