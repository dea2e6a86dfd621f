#include "machine/scheduler.h"

#include <algorithm>
#include <numeric>
#include <utility>

#include "machine/cluster.h"
#include "machine/dispatcher.h"
#include "machine/frames.h"
#include "machine/interpreter.h"
#include "machine/shuffle.h"
#include "machine/stalls.h"
#include "machine/stops.h"

namespace warpsim {
namespace {

using State = Path::State;

std::array<std::uint32_t, 3> coordinates_of(std::uint64_t linear, const Extent& extent) {
  return {static_cast<std::uint32_t>(linear % extent.x),
          static_cast<std::uint32_t>(linear / extent.x % extent.y),
          static_cast<std::uint32_t>(linear / extent.x / extent.y)};
}

bool has_spent_path(const Block* block) {
  return std::any_of(block->warps.begin(), block->warps.end(), [](const Warp& warp) {
    return std::any_of(warp.paths.begin(), warp.paths.end(),
                       [](const Path& path) { return path.state == State::kSpent; });
  });
}

class Scheduler {
 public:
  explicit Scheduler(Grid& grid) : grid_(grid), request_(grid.request) {}

  void run(std::uint64_t capacity) {
    while (true) {
      const auto ticket = waiting_.size() < capacity ? grid_.dispatcher.take() : std::nullopt;
      if (ticket) {
        grid_.turn = ticket->turn;
        advance(start_cluster(ticket->cluster));
      } else if (waiting_.empty()) {
        return;
      } else if (!advance_waiting()) {
        give_up();
      }
    }
  }

 private:
  // Returns whether any path woke.
  bool advance_waiting() {
    bool woke = false;
    for (Cluster* cluster : std::exchange(waiting_, {})) {
      for (Block* block : cluster->blocks) woke = wake(*block, true) || woke;
      advance(*cluster);
    }
    return woke;
  }

  void give_up() {
    if (!request_.sample.is_whole()) {
      for (Cluster* cluster : std::exchange(waiting_, {})) end_cluster(*cluster);
      return;
    }
    std::vector<Block*> blocks;
    for (const Cluster* cluster : waiting_) {
      blocks.insert(blocks.end(), cluster->blocks.begin(), cluster->blocks.end());
    }
    stop_stuck(blocks, grid_.dispatcher.has_more());
  }

  Block& make_block() {
    Block& block = blocks_.emplace_back();
    block.slot = blocks_.size() - 1;
    block.warps.resize((request_.block.count() + kWarpSize - 1) / kWarpSize);
    for (unsigned index = 0; index < block.warps.size(); ++index) {
      Warp& warp = block.warps[index];
      warp.grid = &grid_;
      warp.block = &block;
      warp.index = index;
      warp.slot = block.slot * block.warps.size() + index;
      for (unsigned lane = 0; lane < kWarpSize; ++lane) {
        const auto thread = coordinates_of(index * kWarpSize + lane, request_.block);
        for (unsigned axis = 0; axis < 3; ++axis) warp.thread_index[axis][lane] = thread[axis];
      }
    }
    return block;
  }

  Cluster& make_cluster() {
    Cluster& cluster = clusters_.emplace_back();
    cluster.slot = clusters_.size() - 1;
    for (unsigned rank = 0; rank < request_.cluster.count(); ++rank) {
      Block& block = *cluster.blocks.emplace_back(&make_block());
      block.cluster = &cluster;
      block.rank = rank;
    }
    return cluster;
  }

  void choose_order(std::vector<unsigned>& order, std::size_t size, std::uint64_t occasion) const {
    order.resize(size);
    std::iota(order.begin(), order.end(), 0);
    shuffle(order, request_.seed, occasion);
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
    choose_order(cluster.order, cluster.blocks.size(), all.count() + number);
    for (const Block* block : cluster.blocks) {
      for (Observer* observer : grid_.observers) observer->on_block_start(*block);
    }
    return cluster;
  }

  void start(Block& block, const std::array<std::uint32_t, 3>& index) {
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
      warp.instructions = 0;
      warp.stalled_at = Warp::kNotStalled;
      warp.napped = false;
      warp.at_mbarrier = warp.cluster_arrived = warp.cluster_completed = 0;
      warp.copies.clear();
    }
    choose_order(block.order, block.warps.size(), block.number);
  }

  // Threads that are still live are abandoned.
  void end_cluster(Cluster& cluster) {
    for (const Block* block : cluster.blocks) {
      for (Observer* observer : grid_.observers) observer->on_block_end(*block);
    }
    for (Block* block : cluster.blocks) {
      for (Warp& warp : block->warps) {
        for (const Path& path : warp.paths) leave_all_frames(path);
        warp.paths.clear();
      }
    }
    spare_.push_back(&cluster);
    grid_.dispatcher.finish_cluster();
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
      for (const unsigned index : block.order) {
        Warp& warp = block.warps[index];
        // Starting late lets a warp take over the registers, still in cache, of one that is done.
        if (warp.frame == nullptr) {
          warp.frame = &enter(warp, *request_.kernel->entry, warp.live, nullptr);
          warp.paths = {{warp.frame, 0, warp.live}};
          check_budget({warp, warp.paths[0].instruction(), 0});
        }
        ran = run_warp(warp) || ran;
      }
    }
    return grid_.instructions != before;
  }

  void advance(Cluster& cluster) {
    const std::vector<Block*>& blocks = cluster.blocks;
    for (bool ran = true; std::exchange(ran, false) || complete_cluster_barrier(cluster);) {
      for (const unsigned rank : cluster.order) ran = advance(*blocks[rank]) || ran;
    }
    const auto is_live = [](const Block* block) { return block->live_threads > 0; };
    if (std::none_of(blocks.begin(), blocks.end(), is_live) ||
        std::any_of(blocks.begin(), blocks.end(), has_spent_path)) {
      end_cluster(cluster);
    } else {
      waiting_.push_back(&cluster);
    }
  }

  Grid& grid_;
  const LaunchRequest& request_;
  std::deque<Block> blocks_;
  std::deque<Cluster> clusters_;
  std::vector<Cluster*> waiting_, spare_;
};

}  // namespace

void run_clusters(Grid& grid, std::uint64_t capacity) { Scheduler(grid).run(capacity); }

}  // namespace warpsim
