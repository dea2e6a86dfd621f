// Schedules clusters of blocks. Each runs to its end before the next starts, unless it waits for
// another.
#include "machine/launch.h"

#include <algorithm>
#include <cstring>
#include <numeric>
#include <random>

#include "machine/cluster.h"
#include "machine/frames.h"
#include "machine/grid.h"
#include "machine/interpreter.h"
#include "observers/checks/hang.h"
#include "observers/checks/limits.h"
#include "observers/counters/profile.h"

namespace warpsim {
namespace {

using State = Path::State;

std::array<std::uint32_t, 3> coordinates_of(std::uint64_t linear, const Extent& extent) {
  return {static_cast<std::uint32_t>(linear % extent.x),
          static_cast<std::uint32_t>(linear / extent.x % extent.y),
          static_cast<std::uint32_t>(linear / extent.x / extent.y)};
}

class Scheduler {
 public:
  explicit Scheduler(Grid& grid)
      : grid_(grid),
        request_(grid.request),
        size_(request_.cluster.count()),
        capacity_(std::max<std::uint64_t>(request_.resident_blocks / size_, 1)),
        random_(request_.seed),
        warp_order_((request_.block.count() + kWarpSize - 1) / kWarpSize),
        rank_order_(size_) {
    std::iota(warp_order_.begin(), warp_order_.end(), 0);
    std::iota(rank_order_.begin(), rank_order_.end(), 0);
  }

  void run() {
    while (grid_.blocks_done < request_.grid.count()) {
      const bool more = grid_.blocks_started < request_.grid.count();
      if (more && waiting_.size() < capacity_) {
        advance(start_cluster(next_number()));
        continue;
      }
      bool woke = false;
      for (Cluster* cluster : std::exchange(waiting_, {})) {
        for (Block* block : cluster->blocks) woke = wake(*block, true) || woke;
        advance(*cluster);
      }
      if (!woke) stop_stuck(waiting_blocks(), more);
    }
  }

 private:
  [[nodiscard]] std::vector<Block*> waiting_blocks() const {
    std::vector<Block*> blocks;
    for (const Cluster* cluster : waiting_) {
      blocks.insert(blocks.end(), cluster->blocks.begin(), cluster->blocks.end());
    }
    return blocks;
  }

  // std::shuffle differs from one standard library to the next.
  template <class T>
  void shuffle(std::vector<T>& items) {
    if (request_.seed == 0) return;
    for (std::size_t i = items.size(); i > 1; --i) std::swap(items[i - 1], items[random_() % i]);
  }

  // A seed shuffles clusters within a wave only. Like a GPU, that never makes a block wait for an
  // earlier one that cannot start: scans by look-back rely on it.
  std::uint64_t next_number() {
    if (wave_.empty()) {
      const std::uint64_t started = grid_.blocks_started / size_;
      wave_.resize(std::min(capacity_, request_.grid.count() / size_ - started));
      std::iota(wave_.rbegin(), wave_.rend(), started);
      shuffle(wave_);
    }
    const std::uint64_t number = wave_.back();
    wave_.pop_back();
    return number;
  }

  Block& make_block() {
    Block& block = blocks_.emplace_back();
    block.warps.resize(warp_order_.size());
    for (unsigned index = 0; index < block.warps.size(); ++index) {
      Warp& warp = block.warps[index];
      warp.grid = &grid_;
      warp.block = &block;
      warp.index = index;
      for (unsigned lane = 0; lane < kWarpSize; ++lane) {
        const auto thread = coordinates_of(index * kWarpSize + lane, request_.block);
        for (unsigned axis = 0; axis < 3; ++axis) warp.thread_index[axis][lane] = thread[axis];
      }
    }
    return block;
  }

  Cluster& make_cluster() {
    Cluster& cluster = clusters_.emplace_back();
    for (unsigned rank = 0; rank < size_; ++rank) {
      Block& block = *cluster.blocks.emplace_back(&make_block());
      block.cluster = &cluster;
      block.rank = rank;
    }
    return cluster;
  }

  Cluster& start_cluster(std::uint64_t number) {
    Cluster& cluster = spare_.empty() ? make_cluster() : *spare_.back();
    if (!spare_.empty()) spare_.pop_back();
    const Extent& all = request_.grid;
    const Extent& one = request_.cluster;
    const auto [x, y, z] = coordinates_of(number, {all.x / one.x, all.y / one.y, all.z / one.z});
    for (Block* block : cluster.blocks) {
      const auto within = coordinates_of(block->rank, one);
      start(*block, {x * one.x + within[0], y * one.y + within[1], z * one.z + within[2]});
    }
    cluster.phase = 0;
    grid_.monitor.on_cluster_start(cluster);
    shuffle(rank_order_);
    return cluster;
  }

  void start(Block& block, const std::array<std::uint32_t, 3>& index) {
    ++grid_.blocks_started;
    block.index = index;
    block.number =
        (std::uint64_t{index[2]} * request_.grid.y + index[1]) * request_.grid.x + index[0];
    block.live_threads = request_.block.count();
    block.barriers = {};
    for (const auto& array : block.shared) {
      if (array) std::fill(array->data.begin(), array->data.end(), std::byte{});
    }
    for (Warp& warp : block.warps) {
      const unsigned threads = std::min(kWarpSize, block.live_threads - warp.index * kWarpSize);
      warp.live = kAllLanes >> (kWarpSize - threads);
      warp.frame = nullptr;
      warp.cluster_arrived = warp.cluster_completed = 0;
      warp.copies.clear();
    }
    Monitor::on_block_start(block);
    shuffle(warp_order_);
  }

  // Readies the paths that memory has changed for and, on the block's turn, those that yielded.
  bool wake(Block& block, bool its_turn) const {
    bool woke = false;
    for (Warp& warp : block.warps) {
      for (Path& path : warp.paths) {
        if ((path.state == State::kAsleep && path.detail != grid_.memory_version) ||
            (path.state == State::kYielded && its_turn)) {
          path.state = State::kReady;
          woke = true;
        }
      }
    }
    return woke;
  }

  // Returns whether any of its warps ran.
  bool advance(Block& block) {
    const std::uint64_t before = grid_.instructions;
    for (bool ran = true;
         block.live_threads > 0 && (std::exchange(ran, false) || wake(block, false));) {
      for (const unsigned index : warp_order_) {
        Warp& warp = block.warps[index];
        // Starting late lets a warp take over the registers, still in cache, of one that is done.
        if (warp.frame == nullptr) {
          warp.frame = &enter(warp, *request_.kernel->entry, warp.live, nullptr);
          warp.paths = {{warp.frame, 0, warp.live}};
          check_budget(warp, warp.paths[0].instruction(), warp.live);
        }
        ran = run_warp(warp) || ran;
      }
    }
    return grid_.instructions != before;
  }

  void advance(Cluster& cluster) {
    for (bool ran = true; std::exchange(ran, false) || complete_cluster_barrier(cluster);) {
      for (const unsigned rank : rank_order_) ran = advance(*cluster.blocks[rank]) || ran;
    }
    const auto is_live = [](const Block* block) { return block->live_threads > 0; };
    if (std::any_of(cluster.blocks.begin(), cluster.blocks.end(), is_live)) {
      waiting_.push_back(&cluster);
      return;
    }
    grid_.monitor.on_cluster_end(cluster);
    spare_.push_back(&cluster);
    grid_.blocks_done += size_;
  }

  Grid& grid_;
  const LaunchRequest& request_;
  std::uint64_t size_;      // blocks in a cluster
  std::uint64_t capacity_;  // clusters
  std::mt19937_64 random_;
  std::vector<unsigned> warp_order_, rank_order_;
  std::vector<std::uint64_t> wave_;  // clusters yet to start, the next one last
  std::deque<Block> blocks_;
  std::deque<Cluster> clusters_;
  std::vector<Cluster*> waiting_, spare_;
};

// Cooperative groups keep the grid barrier's counter in a few bytes that the driver provides.
Allocation* make_workspace(const LaunchRequest& request, AddressSpace& memory) {
  constexpr std::size_t kBytes = 64;
  Allocation* workspace = memory.allocate(Allocation::Kind::kVariable, kBytes, request.device);
  if (workspace == nullptr) return nullptr;
  workspace->name = "the grid barrier";
  std::memset(workspace->data, 0, kBytes);
  workspace->written.insert(0, kBytes);
  return workspace;
}

}  // namespace

LaunchResult run_launch(const LaunchRequest& request, AddressSpace& memory) {
  Grid grid(request, memory);
  Scheduler scheduler(grid);
  if (request.cooperative) grid.workspace = make_workspace(request, memory);
  LaunchResult result;
  try {
    scheduler.run();
  } catch (const Stop& stop) {
    result.outcome = stop.outcome;
    result.stopped_at = stop.where;
    result.stopped_in = stop.who;
  }
  grid.monitor.on_launch_end();
  result.releases_early = grid.monitor.releases_early();
  result.faults = grid.faults.take();
  add_profile(grid, result);
  if (grid.workspace != nullptr) memory.release(*grid.workspace);
  return result;
}

}  // namespace warpsim
