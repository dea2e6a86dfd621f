#include "observers/checks/barriers.h"

#include <utility>

#include "machine/grid.h"
#include "machine/meetings.h"
#include "observers/checks/bypass.h"

namespace warpsim {
namespace {

constexpr const char* kRemedy =
    "Every thread of a block must reach the same __syncthreads(), the same number of times. "
    "Move it out of the branch, or give all threads the same number of trips.";

struct Waiter {
  [[nodiscard]] std::uint32_t place() const {
    return warp->grid->place_of(*path->frame, path->instruction());
  }
  [[nodiscard]] std::string name() const {
    return warp->grid->thread_name(*warp, first_lane(path->lanes));
  }

  const Warp* warp = nullptr;
  const Path* path = nullptr;
};

// Barriers that a program numbers or counts itself are meant to be reached from different code.
bool needs_one_place(const Grid& grid, const Path& path) {
  const Instruction& instruction = path.instruction();
  const Place& place = grid.place(instruction.place);
  return place.exact && ((instruction.mode & kBarrierAligned) != 0 || place.in_library);
}

void report(const Waiter& waiter, const char* message, std::uint32_t other_place,
            const std::string& other_note) {
  Grid& grid = *waiter.warp->grid;
  const Place& other = grid.place(other_place);
  if (Fault* fault = grid.faults.add("divergent-barrier", grid.place(waiter.place()), other.line_id,
                                     nullptr)) {
    fault->message = message;
    fault->note = waiter.name() + " waits here";
    fault->related = {{other.line, other_note}};
    fault->remedy = kRemedy;
  }
}

// The earlier of the two is the one in the branch or the loop.
void report_two_barriers(Waiter one, Waiter other) {
  const bool comparable = one.path->frame->function == other.path->frame->function;
  if (comparable && other.path->pc < one.path->pc) std::swap(one, other);
  report(one, "threads of a block wait at different barriers", other.place(),
         other.name() + " waits here");
}

}  // namespace

void check_barrier(Block& block, unsigned number) {
  if (number != 0 || block.barriers[number].expected != 0) return;
  Grid& grid = *block.warps[0].grid;
  Waiter first;
  for (const Warp& warp : block.warps) {
    for (const Path& path : warp.paths) {
      if (path.state != Path::State::kAtBarrier || !needs_one_place(grid, path)) continue;
      const Waiter waiter{&warp, &path};
      if (first.path == nullptr) first = waiter;
      if (waiter.place() != first.place()) return report_two_barriers(first, waiter);
    }
  }
  if (first.path == nullptr || block.live_threads == grid.request.block.count()) return;
  for (const Warp& warp : block.warps) {
    if (const auto bypass = find_bypass(warp, ~warp.live, *first.path)) {
      return report(first, "only some threads of a block reach a barrier", bypass->place,
                    grid.thread_name(warp, first_lane(bypass->lanes)) + " went on without it");
    }
  }
}

void stop_at_barrier(Warp& warp, const Path& path) {
  Grid& grid = *warp.grid;
  const Barrier& barrier = warp.block->barriers[path.detail];
  if (Fault* fault = grid.report("divergent-barrier", warp, path.instruction())) {
    const unsigned needed = barrier.expected != 0 ? barrier.expected : warp.block->live_threads;
    fault->message = "deadlock: only " + std::to_string(barrier.arrived) + " of " +
                     std::to_string(needed) + " threads reach a barrier";
    fault->note = Waiter{&warp, &path}.name() + " waits for ever";
    fault->remedy = kRemedy;
  }
  grid.stop(LaunchResult::Outcome::kHang, warp, path.instruction(), first_lane(path.lanes));
}

}  // namespace warpsim
