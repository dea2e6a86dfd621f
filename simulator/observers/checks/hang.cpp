#include "observers/checks/hang.h"

#include "observers/checks/async/transactions.h"
#include "observers/checks/barriers.h"
#include "observers/checks/clusters.h"
#include "observers/checks/masks.h"

namespace warpsim {
namespace {

void report_endless_loop(Watch& watch, const event::Hang& hang) {
  const Issuer& issuer = hang.issuer;
  Fault* fault = watch.report("hang", issuer.warp, issuer.instruction);
  if (fault == nullptr) return;
  fault->message = hang.loop->polls ? "a wait that no thread can end" : "a loop that never ends";
  fault->note = watch.thread_name(issuer.warp, issuer.lane) + " repeats it for ever";
  if (!hang.loop->polls) {
    fault->remedy =
        "Nothing that decides its end changes. If it waits for another thread, read the flag "
        "with an atomic or through volatile.";
  } else if (hang.blocks_await_room) {
    fault->remedy = "Only " + std::to_string(watch.request.resident_blocks) + " of the " +
                    std::to_string(watch.request.grid.count()) +
                    " blocks fit on the device at once, so a block cannot wait for a later one. "
                    "Split the kernel in two, or launch it cooperatively.";
  } else {
    fault->remedy = "Every other thread has exited or is waiting too. Which should have written?";
  }
}

}  // namespace

void report_hang(Watch& watch, const event::Hang& hang) {
  if (report_wait_at_mbarrier(watch, hang.stuck)) return;
  const Warp& warp = hang.issuer.warp;
  switch (hang.path.state) {
    case Path::State::kAtMeeting:
      return report_wait_at_meeting(watch, warp, hang.path);
    case Path::State::kAtBarrier:
      return report_wait_at_barrier(watch, warp, hang.path);
    case Path::State::kAtClusterBarrier:
      return report_wait_at_cluster_barrier(watch, warp, hang.path);
    default:
      return report_endless_loop(watch, hang);
  }
}

}  // namespace warpsim
