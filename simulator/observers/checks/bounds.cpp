#include "observers/checks/bounds.h"

#include <unistd.h>

#include <algorithm>
#include <cerrno>

#include "machine/cluster.h"
#include "machine/targets.h"

namespace warpsim {
namespace {

using ptx::Space;

constexpr std::uint64_t kNullPageBytes = std::uint64_t{1} << 22;

// The system says whether it can read a path there. Device memory is closed to the host.
bool is_host_memory(std::uint64_t address) {
  if (address < kNullPageBytes) return false;
  // NOLINTNEXTLINE(performance-no-int-to-ptr): the address is the program's own
  return access(reinterpret_cast<const char*>(address), F_OK) == 0 || errno != EFAULT;
}

// Whether a 32-bit index can have led there from one of the kernel's arguments.
bool is_within_reach(const Watch& watch, std::uint64_t address) {
  constexpr std::uint64_t kReach = std::uint64_t{1} << 38;
  const std::vector<std::uint64_t> words = watch.parameter_words();
  return std::any_of(words.begin(), words.end(), [&](std::uint64_t pointer) {
    return address - pointer + kReach < 2 * kReach && watch.memory.find(pointer) != nullptr;
  });
}

// One lane's access.
struct Attempt {
  [[nodiscard]] std::string subject() const {
    return watch.thread_name(warp, lane) + " " + verb_of(kind) + " ";
  }
  [[nodiscard]] std::string noun() const { return kind == AccessKind::kLoad ? "read" : "write"; }
  [[nodiscard]] std::int64_t offset() const {
    return static_cast<std::int64_t>(address - target.address);
  }
  [[nodiscard]] Fault* report(const char* fault_kind) const {
    return watch.report(fault_kind, warp, instruction, identity_of(target));
  }

  void add_allocation_line(Fault& fault) const {
    if (target.allocation == nullptr) return;
    const SourceLine line = watch.memory.allocated_at(*target.allocation);
    if (line.line == 0) return;
    fault.related.push_back(
        {line, "allocates " + std::to_string(target.allocation->size) + " bytes"});
  }

  void report_wild_pointer() const {
    const bool on_host = is_host_memory(address);
    const bool wild_index = !on_host && is_within_reach(watch, address);
    if (Fault* fault = report(wild_index ? "out-of-bounds" : "invalid-pointer")) {
      fault->note = subject() + hex(address);
      if (wild_index) {
        fault->message = "out-of-bounds " + noun() + ", far outside every allocation";
        fault->remedy =
            "The index is huge. threadIdx and its relatives are unsigned, so threadIdx.x - 1 is "
            "4294967295 in thread 0.";
      } else if (on_host) {
        fault->message = "a kernel " + verb_of(kind) + " host memory";
        fault->remedy =
            "Give kernels pointers from cudaMalloc, and copy the data there. That holds for a "
            "pointer inside a struct or an array too.";
      } else {
        const bool null = address < kNullPageBytes;
        fault->message = noun() + (null ? " through a null pointer" : " through a wild pointer");
        fault->remedy = "Was the pointer set by cudaMalloc(&pointer, ...), and did that succeed?";
      }
    }
  }

  void report_unusable() const {
    const Allocation& allocation = *target.allocation;
    if (Fault* fault = report("invalid-pointer")) {
      fault->note = subject() + "it";
      add_allocation_line(*fault);
      if (allocation.freed) {
        fault->message = "use of " + watch.target_name(target) + " after it was freed";
        fault->remedy = "Free memory only after the last kernel that uses it has been launched.";
        const SourceLine freed = watch.memory.freed_at(allocation);
        if (freed.line != 0) fault->related.push_back({freed, "frees it"});
      } else {
        fault->message = watch.target_name(target) + " is on device " +
                         std::to_string(allocation.device) + ", but the kernel runs on device " +
                         std::to_string(watch.request.device);
        fault->remedy = "Copy it over, or call cudaDeviceEnablePeerAccess first.";
      }
    }
  }

  void report_misaligned() const {
    if (Fault* fault = report("misaligned")) {
      const std::string size = std::to_string(bytes);
      fault->message =
          "misaligned " + size + "-byte " + noun() + " of " + watch.target_name(target);
      fault->note = subject() + "at byte " + std::to_string(offset()) +
                    ", which is not a multiple of " + size;
      fault->remedy =
          "An access must start at a multiple of its size. Handle the odd elements one by one, "
          "or pad the data.";
    }
  }

  void report_write_to_constant() const {
    if (Fault* fault = report("invalid-pointer")) {
      fault->message = "write to " + watch.target_name(target);
      fault->note = subject() + "it";
      fault->remedy = "Only the host can change constant memory, with cudaMemcpyToSymbol.";
    }
  }

  void report_outside_cluster(unsigned rank) const {
    if (Fault* fault = report("out-of-bounds")) {
      fault->message = noun() + " of the shared memory of a block outside the cluster";
      fault->note = subject() + "it at rank " + std::to_string(rank) +
                    (rank == kMaxClusterBlocks ? " or above" : "") + ", and the last is " +
                    std::to_string(watch.request.cluster.count() - 1);
      fault->remedy =
          "A rank counts within the cluster, unlike blockIdx. Without __cluster_dims__ or the "
          "launch attribute, each block is a cluster by itself.";
    }
  }

  [[nodiscard]] std::string position() const {
    if (target.shared == nullptr && target.data == nullptr) return "far outside any array";
    const auto size = static_cast<std::int64_t>(bytes);
    if (offset() % size != 0 || target.size % bytes != 0) {
      return std::to_string(bytes) + " bytes at byte " + std::to_string(offset()) + " of " +
             std::to_string(target.size);
    }
    return "element " + std::to_string(offset() / size) + ", but it holds " +
           std::to_string(target.size / bytes) + " elements of size " + std::to_string(bytes);
  }

  [[nodiscard]] const char* overrun_remedy() const {
    if (target.shared != nullptr && target.shared->variable->dynamic) {
      return "An extern __shared__ array gets its size, in bytes, from the launch: "
             "<<<grid, block, bytes>>>.";
    }
    if (offset() < 0) return "The index is negative. Does the first thread need a guard?";
    if (target.space != Space::kGlobal) return "Compare the largest index with the array's size.";
    return "Is a guard such as `if (i < n)` missing, or is the allocation too small? Its size is "
           "in bytes.";
  }

  void report_overrun() const {
    if (Fault* fault = report("out-of-bounds")) {
      fault->message = "out-of-bounds " + noun() + " of " + watch.target_name(target);
      fault->note = subject() + position();
      fault->remedy = overrun_remedy();
      add_allocation_line(*fault);
    }
  }

  void report_remote_as_own() const {
    if (Fault* fault = report("invalid-pointer")) {
      fault->message = "another block's " + watch.target_name(target) + " is used as its own";
      fault->note = subject() + "it";
      fault->remedy = "An address from mapa needs .shared::cluster, or a generic access.";
    }
  }

  Watch& watch;
  const Warp& warp;
  const Instruction& instruction;
  AccessKind kind;
  const Target& target;
  std::uint64_t address;
  unsigned bytes, lane;
};

}  // namespace

void report_bad_access(Watch& watch, const event::BadAccess& bad) {
  using Flaw = event::BadAccess::Flaw;
  const auto& [warp, instruction, lane] = bad.issuer;
  const Attempt attempt{watch,      warp,        instruction, bad.kind,
                        bad.target, bad.address, bad.bytes,   lane};
  switch (bad.flaw) {
    case Flaw::kNoObject:
      return attempt.report_wild_pointer();
    case Flaw::kUnusable:
      return attempt.report_unusable();
    case Flaw::kOutsideCluster:
      return attempt.report_outside_cluster(rank_at(warp, bad.address));
    case Flaw::kMisaligned:
      return attempt.report_misaligned();
    case Flaw::kWriteToConstant:
      return attempt.report_write_to_constant();
    case Flaw::kOverrun:
      return attempt.report_overrun();
    case Flaw::kRemoteAsOwn:
      return attempt.report_remote_as_own();
  }
}

void report_bad_free(Watch& watch, const event::BadFree& bad) {
  const auto& [warp, instruction, lane] = bad.issuer;
  if (Fault* fault = watch.report("invalid-pointer", warp, instruction)) {
    fault->message = bad.twice ? "double free in a kernel"
                               : "free of a pointer that no kernel's malloc returned";
    fault->note = watch.thread_name(warp, lane) + " frees " + hex(bad.address);
    fault->remedy = "One thread should free each allocation, once. cudaFree frees cudaMalloc's.";
  }
}

}  // namespace warpsim
