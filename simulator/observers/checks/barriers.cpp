#include "observers/checks/barriers.h"

#include <utility>

#include "machine/meetings.h"
#include "observers/checks/bypass.h"

namespace warpsim {
namespace {

constexpr const char* kRemedy =
    "Every thread of a block must reach the same __syncthreads(), the same number of times. "
    "Move it out of the branch, or give all threads the same number of trips.";

struct Waiter {
  [[nodiscard]] std::uint32_t place() const {
    return context->place_of(*path->frame, path->instruction());
  }
  [[nodiscard]] std::string name() const {
    return context->thread_name(*warp, first_lane(path->lanes));
  }

  const LaunchContext* context = nullptr;
  const Warp* warp = nullptr;
  const Path* path = nullptr;
};

// Barriers that a program numbers or counts itself are meant to be reached from different code.
bool needs_one_place(const Watch& watch, const Path& path) {
  const Instruction& instruction = path.instruction();
  const Place& place = watch.place(instruction.place);
  return place.exact && ((instruction.mode & kBarrierAligned) != 0 || place.in_library);
}

void report(Watch& watch, const Waiter& waiter, const char* message, std::uint32_t other_place,
            const std::string& other_note) {
  const Place& other = watch.place(other_place);
  if (Fault* fault = watch.faults.add("divergent-barrier", watch.place(waiter.place()),
                                      other.line_id, nullptr)) {
    fault->message = message;
    fault->note = waiter.name() + " waits here";
    fault->related = {{other.line, other_note}};
    fault->remedy = kRemedy;
  }
}

// The earlier of the two is the one in the branch or the loop.
void report_two_barriers(Watch& watch, Waiter one, Waiter other) {
  const bool comparable = one.path->frame->function == other.path->frame->function;
  if (comparable && other.path->pc < one.path->pc) std::swap(one, other);
  report(watch, one, "threads of a block wait at different barriers", other.place(),
         other.name() + " waits here");
}

}  // namespace

void check_barrier(Watch& watch, const Block& block, unsigned number) {
  if (number != 0 || block.barriers[number].expected != 0) return;
  Waiter first;
  for (const Warp& warp : block.warps) {
    for (const Path& path : warp.paths) {
      if (path.state != Path::State::kAtBarrier || !needs_one_place(watch, path)) continue;
      const Waiter waiter{&watch, &warp, &path};
      if (first.path == nullptr) first = waiter;
      if (waiter.place() != first.place()) return report_two_barriers(watch, first, waiter);
    }
  }
  if (first.path == nullptr || block.live_threads == watch.request.block.count()) return;
  for (const Warp& warp : block.warps) {
    if (const auto bypass = find_bypass(watch, warp, ~warp.live, *first.path)) {
      return report(watch, first, "only some threads of a block reach a barrier", bypass->place,
                    watch.thread_name(warp, first_lane(bypass->lanes)) + " went on without it");
    }
  }
}

void report_wait_at_barrier(Watch& watch, const Warp& warp, const Path& path) {
  const Barrier& barrier = warp.block->barriers[path.detail];
  if (Fault* fault = watch.report("divergent-barrier", warp, path.instruction())) {
    const unsigned needed = barrier.expected != 0 ? barrier.expected : warp.block->live_threads;
    fault->message = "deadlock: only " + std::to_string(barrier.arrived) + " of " +
                     std::to_string(needed) + " threads reach a barrier";
    fault->note = Waiter{&watch, &warp, &path}.name() + " waits for ever";
    fault->remedy = kRemedy;
  }
}

}  // namespace warpsim
