// `missing-sync` for global memory that bulk copies use: what a bulk store writes is touched before
// a wait without .read, or a bulk copy reads what a thread stored in the same launch.
#pragma once

#include <cstdint>
#include <deque>
#include <map>
#include <unordered_map>
#include <utility>
#include <vector>

#include "observers/checks/async/proxies.h"
#include "observers/checks/async/tiles.h"

namespace warpsim {

class GlobalGuard {
 public:
  GlobalGuard(Watch& watch, TileGuard& tiles, ProxyFences& fences)
      : watch_(watch),
        tiles_(tiles),
        fences_(fences),
        enabled_(watch.request.kernel->uses_async_proxy) {}

  void on_bulk_copy(const event::BulkCopyStart& copy);
  // For a wait that covers writes.
  void on_bulk_wait(const Warp& warp, LaneMask lanes, std::uint32_t pending);
  void on_access(const Request& request) {
    if (enabled_) check(request);
  }

 private:
  // The last writes to each 16 bytes of an allocation. A column takes no memory until it is used.
  struct Writes {
    std::vector<const AsyncOperation*> in_bulk;
    std::vector<const ThreadStore*> by_threads;
  };

  void check(const Request& request);
  void check_waited_for(const Request& request, const Writes& writes);
  void report_early(const Request& request, unsigned lane, const AsyncOperation& store);

  Watch& watch_;
  TileGuard& tiles_;
  ProxyFences& fences_;
  bool enabled_;
  std::unordered_map<const Allocation*, Writes> writes_;
  // These outlive their blocks.
  std::deque<AsyncOperation> bulk_stores_;
  std::map<std::pair<std::uint64_t, unsigned>, Sequence> groups_;  // by block and thread
};

}  // namespace warpsim
