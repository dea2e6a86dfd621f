// What the machine does that an instruction and its requests do not show.
#pragma once

#include <cstddef>
#include <cstdint>
#include <variant>
#include <vector>

#include "machine/format.h"
#include "machine/request.h"
#include "machine/warp.h"

namespace warpsim {
namespace event {

// Lanes start the kernel, or a function that they call.
struct Entry {
  const Frame& frame;
};

// An argument or a result goes into a frame's local memory. `from` is null for a built-in's result.
struct Passing {
  const Frame* from;
  std::size_t source;
  const Frame& to;
  std::size_t destination, bytes;
  LaneMask lanes;
};

// All members of a warp-wide instruction have come. Each of their paths has a start, and then each
// runs and has an end. Warp::exchange holds the operands.
struct MeetingStart {
  const Warp& warp;
  const Path& path;
};
struct MeetingEnd {
  const Warp& warp;
  const Path& path;
  bool last;
};

struct BarrierArrival {
  const Warp& warp;
  const Path& path;
  unsigned number;
};
// Its threads are about to go on.
struct BarrierRelease {
  const Block& block;
  unsigned number;
};

// The three steps of barrier.cluster.
struct ClusterArrival {
  const Warp& warp;
  const Path& path;
};
struct ClusterRelease {
  const Cluster& cluster;
};
struct ClusterDeparture {
  const Warp& warp;
  LaneMask lanes;
};

// A cp.async has loaded its data, and is about to store it for the first time.
struct CopyIssue {
  const Warp& warp;
  const PendingCopy& copy;
};
// Some of its lanes wait for it, and are about to store it again.
struct CopyLanding {
  const Warp& warp;
  const PendingCopy& copy;
  LaneMask lanes;
};

// The next requests are of one thread's bulk copy. A store to global memory has no mbarrier.
struct BulkCopyStart {
  Issuer issuer;
  const std::byte* mbarrier;
  const Block& home;  // of the mbarrier
};

struct MbarrierChange {
  Issuer issuer;
  const std::byte* mbarrier;
  std::uint32_t expected_bytes, copied_bytes;
  bool starts_phase;
  std::uint32_t arrivals;        // but not of a thread that leaves the barrier for good
  std::uint32_t pending, count;  // the arrivals that the phase still lacked, and its whole number
};
struct MbarrierTest {
  Issuer issuer;
  LaneMask lanes;
  const std::byte* mbarrier;
  bool passed;
};

// An atomic is about to change memory. It is shown as a request when it has.
struct AtomicStart {
  const Request& request;
};

// An access that is not made. A load gives zeros.
struct BadAccess {
  enum class Flaw : std::uint8_t {
    kNoObject,
    kUnusable,  // freed, or on another device
    kOutsideCluster,
    kMisaligned,
    kWriteToConstant,
    kOverrun,
    kRemoteAsOwn,  // another block's shared memory, named as .shared::cta
  };

  Issuer issuer;
  AccessKind kind;
  const Target& target;
  std::uint64_t address;
  unsigned bytes;
  Flaw flaw;
  bool ends_launch;
};

// A free() in a kernel that does nothing.
struct BadFree {
  Issuer issuer;
  std::uint64_t address;
  bool twice;
};

// One thread's printf.
struct Print {
  Issuer issuer;
  const Formatted& formatted;
};

// The launch is about to end, because `path` can never go on.
struct Hang {
  Issuer issuer;
  const Path& path;
  const Loop* loop;                  // that it repeats; null if it waits
  const std::vector<Block*>& stuck;  // empty if the loop needs no other thread to be endless
  bool blocks_await_room;
};

}  // namespace event

using MachineEvent =
    std::variant<event::Entry, event::Passing, event::MeetingStart, event::MeetingEnd,
                 event::BarrierArrival, event::BarrierRelease, event::ClusterArrival,
                 event::ClusterRelease, event::ClusterDeparture, event::CopyIssue,
                 event::CopyLanding, event::BulkCopyStart, event::MbarrierChange,
                 event::MbarrierTest, event::AtomicStart, event::BadAccess, event::BadFree,
                 event::Print, event::Hang>;

}  // namespace warpsim
