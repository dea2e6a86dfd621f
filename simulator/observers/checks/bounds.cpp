#include "observers/checks/bounds.h"

#include <unistd.h>

#include <algorithm>
#include <cerrno>

#include "machine/cluster.h"
#include "machine/grid.h"
#include "machine/targets.h"

namespace warpsim {
namespace {

using Outcome = LaunchResult::Outcome;
using ptx::Space;

// A GPU maps memory in pages, so it misses a short overrun and the program goes on.
constexpr std::uint64_t kUnnoticedGlobalBytes = std::uint64_t{2} << 20;
constexpr std::uint64_t kUnnoticedOnChipBytes = std::uint64_t{64} << 10;
constexpr std::uint64_t kNullPageBytes = std::uint64_t{1} << 22;

// The system says whether it can read a path there. Device memory is closed to the host.
bool is_host_memory(std::uint64_t address) {
  if (address < kNullPageBytes) return false;
  // NOLINTNEXTLINE(performance-no-int-to-ptr): the address is the program's own
  return access(reinterpret_cast<const char*>(address), F_OK) == 0 || errno != EFAULT;
}

// Whether a 32-bit index can have led there from one of the kernel's arguments.
bool is_within_reach(Grid& grid, std::uint64_t address) {
  constexpr std::uint64_t kReach = std::uint64_t{1} << 38;
  const std::vector<std::uint64_t> words = parameter_words(grid.request);
  return std::any_of(words.begin(), words.end(), [&](std::uint64_t pointer) {
    return address - pointer + kReach < 2 * kReach && grid.memory.find(pointer) != nullptr;
  });
}

// One lane's access.
struct Attempt {
  [[nodiscard]] std::string subject() const {
    return grid.thread_name(warp, lane) + " " + verb_of(kind) + " ";
  }
  [[nodiscard]] std::string noun() const { return kind == AccessKind::kLoad ? "read" : "write"; }
  [[nodiscard]] std::int64_t offset() const {
    return static_cast<std::int64_t>(address - target.address);
  }
  [[nodiscard]] Fault* report(const char* fault_kind) const {
    return grid.report(fault_kind, warp, instruction, identity_of(target));
  }
  [[noreturn]] void stop(Outcome outcome) const { grid.stop(outcome, warp, instruction, lane); }

  void add_allocation_line(Fault& fault) const {
    if (target.allocation == nullptr) return;
    const SourceLine line = grid.memory.allocated_at(*target.allocation);
    if (line.line == 0) return;
    fault.related.push_back(
        {line, "allocates " + std::to_string(target.allocation->size) + " bytes"});
  }

  [[noreturn]] void stop_wild_pointer() const {
    const bool on_host = is_host_memory(address);
    const bool wild_index = !on_host && is_within_reach(grid, address);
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
    stop(Outcome::kIllegalAddress);
  }

  [[noreturn]] void stop_unusable() const {
    const Allocation& allocation = *target.allocation;
    if (Fault* fault = report("invalid-pointer")) {
      fault->note = subject() + "it";
      add_allocation_line(*fault);
      if (allocation.freed) {
        fault->message = "use of " + target_name(warp, target) + " after it was freed";
        fault->remedy = "Free memory only after the last kernel that uses it has been launched.";
        const SourceLine freed = grid.memory.freed_at(allocation);
        if (freed.line != 0) fault->related.push_back({freed, "frees it"});
      } else {
        fault->message = target_name(warp, target) + " is on device " +
                         std::to_string(allocation.device) + ", but the kernel runs on device " +
                         std::to_string(grid.request.device);
        fault->remedy = "Copy it over, or call cudaDeviceEnablePeerAccess first.";
      }
    }
    stop(Outcome::kIllegalAddress);
  }

  [[noreturn]] void stop_misaligned() const {
    if (Fault* fault = report("misaligned")) {
      const std::string size = std::to_string(bytes);
      fault->message =
          "misaligned " + size + "-byte " + noun() + " of " + target_name(warp, target);
      fault->note = subject() + "at byte " + std::to_string(offset()) +
                    ", which is not a multiple of " + size;
      fault->remedy =
          "An access must start at a multiple of its size. Handle the odd elements one by one, "
          "or pad the data.";
    }
    stop(Outcome::kMisalignedAddress);
  }

  [[noreturn]] void stop_write_to_constant() const {
    if (Fault* fault = report("invalid-pointer")) {
      fault->message = "write to " + target_name(warp, target);
      fault->note = subject() + "it";
      fault->remedy = "Only the host can change constant memory, with cudaMemcpyToSymbol.";
    }
    stop(Outcome::kIllegalAddress);
  }

  [[noreturn]] void stop_outside_cluster(unsigned rank) const {
    if (Fault* fault = report("out-of-bounds")) {
      fault->message = noun() + " of the shared memory of a block outside the cluster";
      fault->note = subject() + "it at rank " + std::to_string(rank) +
                    (rank == kMaxClusterBlocks ? " or above" : "") + ", and the last is " +
                    std::to_string(grid.request.cluster.count() - 1);
      fault->remedy =
          "A rank counts within the cluster, unlike blockIdx. Without __cluster_dims__ or the "
          "launch attribute, each block is a cluster by itself.";
    }
    stop(Outcome::kIllegalAddress);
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
      fault->message = "out-of-bounds " + noun() + " of " + target_name(warp, target);
      fault->note = subject() + position();
      fault->remedy = overrun_remedy();
      add_allocation_line(*fault);
    }
    const std::uint64_t distance = offset() < 0 ? target.address - address : offset() - target.size;
    const bool straddles = offset() >= 0 && address - target.address < target.size;
    const std::uint64_t unnoticed =
        target.space == Space::kGlobal ? kUnnoticedGlobalBytes : kUnnoticedOnChipBytes;
    if (!straddles && distance > unnoticed) stop(Outcome::kIllegalAddress);
  }

  Grid& grid;
  Warp& warp;
  const Instruction& instruction;
  AccessKind kind;
  const Target& target;
  std::uint64_t address;
  unsigned bytes, lane;
};

}  // namespace

bool check_address(Warp& warp, const Instruction& instruction, AccessKind kind,
                   const Target& target, std::uint64_t address, unsigned bytes, unsigned lane) {
  const Attempt attempt{*warp.grid, warp, instruction, kind, target, address, bytes, lane};
  const Allocation* allocation = target.allocation;
  if (target.space == Space::kGlobal && allocation == nullptr) attempt.stop_wild_pointer();
  if (allocation != nullptr && target.size != allocation->size) attempt.stop_unusable();
  if (target.space == Space::kShared &&
      rank_at(warp, address) >= warp.grid->request.cluster.count()) {
    attempt.stop_outside_cluster(rank_at(warp, address));
  }
  if (address % bytes != 0) attempt.stop_misaligned();
  if (target.space == Space::kConst && kind != AccessKind::kLoad) attempt.stop_write_to_constant();
  if (target.holds(address, bytes)) return true;
  attempt.report_overrun();
  return false;
}

}  // namespace warpsim
