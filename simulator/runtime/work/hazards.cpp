#include "runtime/work/hazards.h"

#include <algorithm>
#include <utility>

#include "report/fault_text.h"
#include "runtime/work/queue.h"

namespace warpsim {
namespace {

std::string stream_name(const Work& work) {
  if (work.from_graph) return "a graph";
  if (work.stream != 0) return "stream " + std::to_string(work.stream);
  return work.device == 0 ? "the default stream"
                          : "device " + std::to_string(work.device) + "'s default stream";
}

std::string party(const Work& work) { return work.task->subject() + " in " + stream_name(work); }

const char* verb(const Use& use) { return use.kind == AccessKind::kLoad ? "read" : "write"; }

void add_kernel_line(Fault& fault, const Work& work, const Use& use) {
  if (use.where == nullptr || use.where->line == 0) return;
  fault.related.push_back({*use.where, work.task->subject() + " " + verb(use) + "s it here"});
}

Fault conflict_fault(const Work& earlier, const Work& later, const Conflict& conflict) {
  const bool one_graph = earlier.from_graph && later.from_graph && earlier.stream == later.stream;
  Fault fault = host_fault(
      "missing-sync",
      std::string(one_graph ? "two branches of a graph" : "two streams") + " use " +
          label(*conflict.first->buffer) + " with nothing to order them",
      party(later) + " " + verb(*conflict.second) + "s bytes " +
          std::to_string(conflict.range.begin) + " to " + std::to_string(conflict.range.end - 1),
      one_graph ? "Make the later node depend on the earlier one."
                : "Put both in one stream, or record an event after the first and make the other "
                  "stream wait for it with cudaStreamWaitEvent.");
  fault.where = host_line(later.trace);
  fault.related = {{host_line(earlier.trace),
                    party(earlier) + " may " + verb(*conflict.first) + " them at the same time"}};
  add_kernel_line(fault, later, *conflict.second);
  add_kernel_line(fault, earlier, *conflict.first);
  return fault;
}

std::optional<Fault> first_conflict(const Work& work) {
  for (const WorkPtr& rival : work.rivals) {
    if (rival->state != Work::State::kDone) continue;
    const Work& earlier = rival->id < work.id ? *rival : work;
    const Work& later = rival->id < work.id ? work : *rival;
    if (const auto conflict = find_conflict(earlier.footprint, later.footprint)) {
      return conflict_fault(earlier, later, *conflict);
    }
  }
  return std::nullopt;
}

Fault early_fault(const Work& earlier, const Work& later, const Conflict& conflict) {
  Fault fault = host_fault(
      "missing-sync",
      "a dependent launch uses " + label(*conflict.first->buffer) + " ahead of its wait",
      later.task->subject() + " " + verb(*conflict.second) + "s bytes " +
          std::to_string(conflict.range.begin) + " to " + std::to_string(conflict.range.end - 1),
      "The launch attribute lets a kernel start while earlier ones still run. Call "
      "cudaGridDependencySynchronize() before it reads what they write, or writes what they use.");
  const SourceLine& where = *conflict.second->where;
  fault.where = where.line != 0 ? where : host_line(later.trace);
  add_kernel_line(fault, earlier, *conflict.first);
  fault.related.push_back({host_line(later.trace), "lets it start early"});
  return fault;
}

// A kernel that triggers early leaves its own overlaps running too. Only the nearest are kept.
void extend_overlaps(Work& work) {
  constexpr std::size_t kMaxOverlaps = 8;
  for (const WorkPtr& earlier : Works(work.overlaps)) {
    for (WorkPtr& further : std::exchange(earlier->overlaps, {})) {
      if (earlier->releases_early && work.overlaps.size() < kMaxOverlaps) {
        work.overlaps.push_back(std::move(further));
      }
    }
  }
}

}  // namespace

void report_early_conflicts(Work& work, const Footprint& early) {
  extend_overlaps(work);
  for (const WorkPtr& earlier : work.overlaps) {
    // With no trigger its blocks have ended, and only their writes may be on the way.
    Footprint pending = earlier->footprint;
    const auto is_over = [&](const Use& use) {
      return use.kind == AccessKind::kLoad && !earlier->triggers;
    };
    pending.erase(std::remove_if(pending.begin(), pending.end(), is_over), pending.end());
    if (const auto conflict = find_conflict(pending, early)) {
      work.queue->context().journal.report(early_fault(*earlier, work, *conflict));
      return;
    }
  }
}

void report_conflicts(const Work& work) {
  if (const auto fault = first_conflict(work)) work.queue->context().journal.report(*fault);
}

void report_unless_raced(const Work& work, const Fault& fault) {
  Journal& journal = work.queue->context().journal;
  for (const WorkPtr& rival : Works(work.rivals)) work.queue->run_early({rival});
  if (!first_conflict(work) && !journal.has_fault("missing-sync")) journal.report(fault);
}

const Use* use_in_conflict(const Work& work, const HostAccessTo& access) {
  for (const Use& use : work.footprint) {
    const bool both_read = use.kind == AccessKind::kLoad && !access.writes;
    if (use.buffer.get() == &access.buffer && !both_read && use.overlap(access.range)) return &use;
  }
  return nullptr;
}

void report_host_conflict(const Work& work, const Use& use, const HostAccessTo& access,
                          const Trace& trace) {
  const std::string does = access.writes ? "the host writes " : "the host reads ";
  Fault fault = host_fault(
      "missing-sync", does + label(access.buffer) + " while it is still in flight",
      does + "byte " + std::to_string(use.overlap(access.range)->begin),
      "Launches and asynchronous copies return at once. Wait first, with cudaStreamSynchronize, "
      "cudaEventSynchronize or cudaDeviceSynchronize.");
  fault.where = host_line(trace);
  fault.related = {{host_line(work.trace), party(work) + " may have yet to " + verb(use) + " it"}};
  add_kernel_line(fault, work, use);
  work.queue->context().journal.report(fault);
}

}  // namespace warpsim
