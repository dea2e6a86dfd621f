// `missing-sync`: a bulk copy or a wgmma reads what a thread stored, with no proxy fence between.
//
// The fence must come after the store and before the read, in the order of race/ordering.h. Any
// thread may run it: PTX ISA, "Causality Order".
#pragma once

#include <cstdint>
#include <deque>
#include <string>

#include "observers/checks/race/ordering.h"

namespace warpsim {

class ProxyFences {
 public:
  ProxyFences(Watch& watch, const HappensBefore& order) : watch_(watch), order_(order) {}

  // The record lives as long as the memory's shadow does.
  const ThreadStore* on_store(const Request& request);
  void on_fence(const Warp& warp, LaneMask lanes, ptx::Space space);

  // Whether a fence lets the request's asynchronous read see the store.
  [[nodiscard]] bool is_fenced(const ThreadStore& store, const Request& request) const;
  void report(const ThreadStore& store, const Request& request, const std::string& action);

 private:
  void apply_fence(UnfencedStores& stores, const Warp& warp, LaneMask lanes);

  Watch& watch_;
  const HappensBefore& order_;
  std::deque<ThreadStore> global_stores_;
  std::uint64_t fences_ = 0;
};

}  // namespace warpsim
