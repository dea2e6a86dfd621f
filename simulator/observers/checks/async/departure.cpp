#include "observers/checks/async/departure.h"

namespace warpsim {

void check_copies_ended(Watch& watch, const Block& block) {
  for (const AsyncOperation& copy : watch[block].async.operations) {
    const bool is_store = copy.kind == AsyncOperation::Kind::kBulkStore;
    if (!is_store && copy.kind != AsyncOperation::Kind::kCopy) continue;
    const std::vector<Sequence::Wait>& waits = copy.sequence->waits;
    if (!waits.empty() && waits.back().completed > copy.group) continue;
    Fault* fault = watch.faults.add("missing-sync", watch.place(copy.place), 0, nullptr);
    if (fault == nullptr) continue;
    const std::string thread = watch.thread_name(copy.block, copy.thread);
    if (is_store) {
      fault->message = "a block ends while a bulk store may be reading its shared memory";
      fault->note = thread + " never waits for it";
      fault->remedy =
          "Before that thread ends, call cp.async.bulk.commit_group and "
          "cp.async.bulk.wait_group.read 0.";
    } else {
      fault->message = "a block ends while a bulk copy may be writing its shared memory";
      fault->note = thread + " starts it, and nobody waits for it";
      fault->remedy = "Fetch only the tiles that will be used, and wait for each at its mbarrier.";
    }
  }
}

}  // namespace warpsim
