// The end of the program: the work that nobody waited for, leaks, and the reports.
#include <cstdlib>

#include "runtime/buffers/leaks.h"
#include "runtime/host/entry.h"

namespace warpsim {
namespace {

void at_exit(int status, void* /*unused*/) {
  // Programs that the user's program starts load this library too.
  if (unlocked_runtime() == nullptr) return;
  Runtime& rt = *unlocked_runtime();
  if (!rt.owns_process()) return;
  if (this_thread().inside) return rt.journal.close(Journal::Ending::kExit);
  const Entry entry;
  rt.exiting = true;
  for (const WorkPtr& work : rt.queue.in_flight()) {
    if (work->state == Work::State::kQueued) rt.queue.run_early({work});
    work->open_to_host = true;
  }
  rt.guard.lift();
  // A program that gives up after a fault frees nothing, and that is no news.
  const bool gave_up = status != 0 && rt.journal.has_faults();
  if (!gave_up && !rt.journal.recording()) report_leaks(rt, rt.memory.live_since(0));
  rt.journal.close(Journal::Ending::kExit);
}

// Registered before the program starts, so that it runs after all of the program's destructors.
[[gnu::constructor]] void register_exit() { on_exit(at_exit, nullptr); }

}  // namespace
}  // namespace warpsim
