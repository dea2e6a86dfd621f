#include "runtime/kernels/repeats.h"

#include <algorithm>
#include <map>
#include <mutex>
#include <optional>
#include <type_traits>
#include <utility>

namespace warpsim {
namespace {

constexpr std::size_t kMostHistories = 16384;
constexpr unsigned kMostPrecedents = 4;  // of one history, and the misses that one outlasts

// Copying 16 bytes takes less time than simulating one instruction, and so does comparing 128. So
// snapshots cost less than the runs have so far, and a repeat less than a run.
std::uint64_t affordable_bytes(std::uint64_t instructions, std::uint64_t runs) {
  constexpr std::uint64_t kForAnyLaunch = 64 << 10;
  return kForAnyLaunch + instructions * std::min<std::uint64_t>(16 * runs, 128);
}

template <class... Fields>
std::string bytes_of(const Fields&... fields) {
  static_assert((std::has_unique_object_representations_v<Fields> && ...));
  std::string bytes;
  (bytes.append(reinterpret_cast<const char*>(&fields), sizeof fields), ...);
  return bytes;
}

std::string key_of(const LaunchRequest& r, Watching watching) {
  return bytes_of(address_of(r.kernel), r.grid, r.block, r.cluster, r.explicit_cluster, r.dependent,
                  r.dynamic_shared_bytes, r.device, r.resident_blocks, r.cooperative, r.seed,
                  r.instruction_limit, r.stack_bytes, watching)
      .append(reinterpret_cast<const char*>(r.parameters.data()), r.parameters.size());
}

template <class Items, class Condition>
void erase_where(Items& items, Condition condition) {
  items.erase(std::remove_if(items.begin(), items.end(), condition), items.end());
}

}  // namespace

// Stands between a run and memory. A kernel finds each buffer before it touches it, and that is
// when the witness takes its snapshot.
class Repeats::Witness final : public AddressSpace {
 public:
  Witness(Memory& memory, Snapshots& snapshots, std::uint64_t most_bytes)
      : memory_(memory), snapshots_(snapshots), most_bytes_(most_bytes) {}

  Allocation* find(std::uint64_t address) override {
    Buffer* buffer = memory_.find(address);
    if (buffer != nullptr && !buffer->freed && buffer->serial < first_own_) note(*buffer);
    return buffer;
  }

  Allocation* allocate(Allocation::Kind kind, std::size_t size, int device) override {
    if (kind == Allocation::Kind::kHeap) give_up();
    return memory_.allocate(kind, size, device);
  }

  void release(Allocation& allocation) override {
    if (allocation.kind == Allocation::Kind::kHeap) give_up();
    memory_.release(allocation);
  }

  [[nodiscard]] bool reachable(const Allocation& allocation, int device) const override {
    return memory_.reachable(allocation, device);
  }
  [[nodiscard]] std::string name_of(const Allocation& allocation) const override {
    return memory_.name_of(allocation);
  }
  [[nodiscard]] SourceLine allocated_at(const Allocation& allocation) const override {
    return memory_.allocated_at(allocation);
  }
  [[nodiscard]] SourceLine freed_at(const Allocation& allocation) const override {
    return memory_.freed_at(allocation);
  }

  void give_up() { usable_ = false; }
  [[nodiscard]] std::uint64_t bytes() const { return bytes_; }
  [[nodiscard]] bool lacked_room() const { return lacked_room_; }

  // What the run has done to memory; nothing if it cannot be repeated.
  std::optional<std::vector<Change>> changes() {
    std::vector<Change> all;
    for (auto& [serial, change] : changes_) {
      if (!usable_) break;
      const Buffer& buffer = *change.buffer;
      if (!buffer.host_visible()) {
        change.after = take(buffer);
      } else if (change.before->matches(buffer)) {
        change.after = change.before;
      } else {
        give_up();  // the host may have had a hand in it
      }
      all.push_back(change);
    }
    return usable_ ? std::optional(std::move(all)) : std::nullopt;
  }

 private:
  SnapshotPtr take(const Buffer& buffer) {
    SnapshotPtr snapshot = snapshots_.take(buffer);
    lacked_room_ = !snapshot;
    if (lacked_room_) give_up();
    return snapshot;
  }

  void note(Buffer& buffer) {
    const std::lock_guard lock(mutex_);  // blocks may run on several threads
    const auto [entry, is_new] = changes_.try_emplace(buffer.serial);
    if (!is_new) return;
    bytes_ += buffer.size;
    if (bytes_ > most_bytes_) give_up();
    if (usable_) entry->second = {buffer.shared_from_this(), take(buffer), nullptr};
  }

  Memory& memory_;
  Snapshots& snapshots_;
  std::uint64_t most_bytes_, bytes_ = 0;
  std::uint64_t first_own_ = memory_.next_serial();  // such as the grid barrier's counter
  std::mutex mutex_;
  std::map<std::uint64_t, Change> changes_;
  bool usable_ = true, lacked_room_ = false;
};

Run Repeats::run(const LaunchRequest& request, Watching watching) {
  if (request.kernel->reads_clock || !request.sample.is_whole()) {
    return run_kernel(request, watching, memory_);
  }
  if (histories_.size() == kMostHistories) forget();
  const auto [entry, is_new] = histories_.try_emplace(key_of(request, watching));
  History& history = entry->second;
  if (const Run* earlier = repeat(history, request.device)) {
    history.misses /= 2;
    return *earlier;
  }
  // A launch that is made once costs no snapshot, and one whose data keeps changing ever fewer.
  if (is_new) return run_witnessed(history, request, watching, 0);
  const std::uint64_t affordable = affordable_bytes(history.instructions, ++history.misses);
  if (__builtin_popcountll(history.misses) != 1 || history.bytes > affordable) {
    return run_kernel(request, watching, memory_);
  }
  drop_freed();
  return run_witnessed(history, request, watching, affordable);
}

const Run* Repeats::repeat(History& history, int device) {
  const auto holds = [&](const Change& change) {
    const Buffer& buffer = *change.buffer;
    return !buffer.freed && memory_.reachable(buffer, device) && change.before->matches(buffer);
  };
  for (Precedent& precedent : history.precedents) {
    if (!std::all_of(precedent.changes.begin(), precedent.changes.end(), holds)) continue;
    for (const auto& [buffer, before, after] : precedent.changes) {
      if (after != before) after->restore(*buffer);
    }
    precedent.misses = 0;
    return &precedent.run;
  }
  for (Precedent& precedent : history.precedents) ++precedent.misses;
  erase_where(history.precedents, [](auto& each) { return each.misses > kMostPrecedents; });
  return nullptr;
}

Run Repeats::run_witnessed(History& history, LaunchRequest request, Watching watching,
                           std::uint64_t most_bytes) {
  Witness witness(memory_, snapshots_, most_bytes);
  request.print = [&witness, print = request.print](const std::string& text) {
    witness.give_up();
    return print(text);
  };
  Run run = run_kernel(request, watching, witness);
  history.instructions = run.result.instructions;
  history.bytes = witness.bytes();
  if (run.result.outcome != LaunchResult::Outcome::kCompleted) return run;
  if (auto changes = witness.changes()) {
    std::vector<Precedent>& precedents = history.precedents;
    if (precedents.size() == kMostPrecedents) precedents.erase(precedents.begin());
    precedents.push_back({std::move(*changes), run});
    precedents.back().run.repeated = true;
  } else if (witness.lacked_room()) {
    for (auto& [key, other] : histories_) other.precedents.clear();
  }
  return run;
}

void Repeats::drop_freed() {
  if (std::exchange(frees_seen_, memory_.frees()) == memory_.frees()) return;
  for (auto& [key, history] : histories_) {
    erase_where(history.precedents, [](const Precedent& precedent) {
      return std::any_of(precedent.changes.begin(), precedent.changes.end(),
                         [](const Change& change) { return change.buffer->freed; });
    });
  }
}

}  // namespace warpsim
