// `missing-sync`: two parties use the same bytes, and nothing makes one wait for the other.
#pragma once

#include "runtime/work/work.h"

namespace warpsim {

// Between work that has just run and those of its rivals that have run before it.
void report_conflicts(const Work& work);

// For a dependent launch that has just run: between what it did ahead of its griddepcontrol.wait,
// and the kernels that it may overlap.
void report_early_conflicts(Work& work, const Footprint& early);

// For an `uninitialized` of running work. A value is often unwritten only because another stream
// has yet to write it, and then that is the cause to report.
void report_unless_raced(const Work& work, const Fault& fault);

struct HostAccessTo {
  const Buffer& buffer;
  Range range;
  bool writes;
};

// The part of the work's footprint that the host must not touch in that way; else null.
const Use* use_in_conflict(const Work& work, const HostAccessTo& access);
void report_host_conflict(const Work& work, const Use& use, const HostAccessTo& access,
                          const Trace& trace);

}  // namespace warpsim
