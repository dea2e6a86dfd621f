#include "machine/launch.h"

#include <algorithm>
#include <cstring>
#include <future>
#include <optional>
#include <utility>

#include "machine/dispatcher.h"
#include "machine/scheduler.h"
#include "machine/stops.h"

namespace warpsim {
namespace {

// Cooperative groups keep the grid barrier's counter in a few bytes that the driver provides.
Allocation* make_workspace(const LaunchRequest& request, AddressSpace& memory) {
  constexpr std::size_t kBytes = 64;
  Allocation* workspace = memory.allocate(Allocation::Kind::kVariable, kBytes, request.device);
  if (workspace == nullptr) return nullptr;
  workspace->name = "the grid barrier";
  std::memset(workspace->data, 0, kBytes);
  workspace->written.insert(0, kBytes);
  return workspace;
}

void run_share(Grid& grid, std::uint64_t capacity) {
  try {
    run_clusters(grid, capacity);
  } catch (Stop& stop) {
    grid.dispatcher.stop(grid.turn, stop.outcome, std::move(stop.cause));
  }
  grid.dispatcher.account(grid.instructions - grid.last_review);
}

// No block waits for another, so each thread needs room for only one cluster.
LaunchResult run_on_many_threads(const LaunchContext& context) {
  const LaunchRequest& request = context.request;
  const auto work = [&](Dispatcher* dispatcher) {
    Grid grid(context, *dispatcher, {});
    run_share(grid, 1);
  };
  std::optional<Dispatcher> dispatcher;
  std::vector<std::future<void>> helpers;
  dispatcher.emplace(request, [&] {
    const std::uint64_t clusters = request.grid.count() / request.cluster.count();
    for (std::uint64_t i = 1; i < std::min<std::uint64_t>(request.host_threads, clusters); ++i) {
      // Where the system has no thread to give, the default policy leaves the work to get().
      helpers.push_back(std::async(work, &*dispatcher));
    }
  });
  work(&*dispatcher);
  for (std::future<void>& helper : helpers) helper.get();
  return dispatcher->result();
}

}  // namespace

LaunchResult run_launch(const LaunchRequest& request, AddressSpace& memory,
                        const std::vector<Observer*>& observers) {
  const LaunchContext context(request, memory);
  if (observers.empty() && request.kernel->independent_blocks && !request.cooperative) {
    return run_on_many_threads(context);
  }
  Dispatcher dispatcher(request, nullptr);
  Grid grid(context, dispatcher, observers);
  if (request.cooperative) grid.workspace = make_workspace(request, memory);
  run_share(grid, dispatcher.capacity());
  if (grid.workspace != nullptr) memory.release(*grid.workspace);
  return dispatcher.result();
}

}  // namespace warpsim
