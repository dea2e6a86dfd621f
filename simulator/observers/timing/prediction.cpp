#include "observers/timing/prediction.h"

#include <algorithm>
#include <cmath>

#include "observers/timing/alignment.h"
#include "observers/timing/makespan.h"

namespace warpsim::timing {
namespace {

// What one replay may cost; see meter.h.
constexpr double kReplayWork = 4e6;
constexpr std::uint64_t kMostWaves = 16, kMostUnevenWaves = 64;
// Of a longer uneven launch only the end is played out. The rest evens out.
constexpr std::uint64_t kMostBlocksPlayed = 1 << 18;

class Predictor {
 public:
  Predictor(Sampler& sampler, Code& code, unsigned resident, double shared_bytes,
            const Constants& constants)
      : sampler_(sampler),
        code_(code),
        constants_(constants),
        blocks_(sampler.blocks()),
        multiprocessors_(constants.gpu().multiprocessors),
        each_((blocks_ + multiprocessors_ - 1) / multiprocessors_) {
    setting_.resident_blocks = std::min<std::uint64_t>(resident, each_);
    setting_.shared_bytes = shared_bytes;
    setting_.share = static_cast<double>(each_) / static_cast<double>(blocks_);
  }

  Prediction run() {
    const bool one_wave = each_ == setting_.resident_blocks;
    const std::vector<BlockTrace> traces =
        trace(one_wave ? neighbours_of_longest() : spread(), kReplayWork);
    setting_.buffers = sampler_.sector_costs();
    Prediction result;
    const Replay& sample = result.sample = replay(code_, traces, setting_, constants_);
    double work = 0, whole_work = 0;
    for (const BlockTrace& each : traces) {
      work += each.work;
      whole_work += each.whole_work;
    }

    const auto count = static_cast<double>(traces.size());
    const double launch_work = sampler_.mean_length() * static_cast<double>(blocks_);
    const double steady = steady_cycles(sample);
    if (one_wave) {
      result.cycles = sample.cycles * whole_work / work;
    } else if (sampler_.is_uneven()) {
      result.cycles = uneven_cycles(steady / work, sample.start_cycles / count);
    } else {
      result.cycles = (sample.cycles + (static_cast<double>(each_) / count - 1) * steady) *
                      sampler_.mean_length() * count / work;
    }
    result.samples = launch_work / work / static_cast<double>(multiprocessors_);
    result.share = setting_.share;
    result.atomic_cycles = sampler_.watch().atomic_cycles(sampler_.scale());
    result.cycles = std::max(
        {result.cycles, result.atomic_cycles, sampler_.watch().bus_cycles(sampler_.scale())});
    return result;
  }

 private:
  std::vector<BlockTrace> trace(const std::vector<std::uint64_t>& blocks, double budget) {
    std::vector<BlockTrace> traces = sampler_.trace(blocks, budget);
    for (BlockTrace& block : traces) {
      for (WarpTrace& warp : block.warps) align(warp, code_);
    }
    return traces;
  }

  // The first wave is dealt out in turn, and ends with the multiprocessor that has most to do.
  [[nodiscard]] std::vector<std::uint64_t> neighbours_of_longest() const {
    const std::uint64_t with_most = blocks_ - (each_ - 1) * multiprocessors_;
    const std::uint64_t first =
        sampler_.is_uneven() ? sampler_.longest_block() % multiprocessors_ : with_most / 2;
    std::vector<std::uint64_t> blocks;
    for (std::uint64_t block = first; block < blocks_; block += multiprocessors_)
      blocks.push_back(block);
    return blocks;
  }

  // Whole waves and the part of one that the launch ends with. Each block comes from its own
  // stretch of the grid, at a place in it that no pattern of the grid can follow.
  [[nodiscard]] std::vector<std::uint64_t> spread() const {
    constexpr double kGolden = 0.6180339887498949;
    const std::uint64_t resident = setting_.resident_blocks;
    const auto affordable = static_cast<std::uint64_t>(kReplayWork / sampler_.mean_length());
    const std::uint64_t most =
        std::min(each_ / resident, sampler_.is_uneven() ? kMostUnevenWaves : kMostWaves);
    const std::uint64_t rest = each_ % resident;
    const std::uint64_t waves =
        std::clamp<std::uint64_t>((std::max(affordable, rest) - rest) / resident, 1, most);
    std::vector<std::uint64_t> blocks(waves * resident + rest);
    const double stretch = static_cast<double>(blocks_) / static_cast<double>(blocks.size());
    for (std::size_t i = 0; i < blocks.size(); ++i) {
      const auto place = static_cast<double>(i);
      blocks[i] =
          static_cast<std::uint64_t>((place + std::fmod((place + 1) * kGolden, 1)) * stretch);
    }
    return blocks;
  }

  // What the sample would take in the middle of a long launch, with no start and no tail.
  [[nodiscard]] double steady_cycles(const Replay& sample) const {
    const std::size_t resident = setting_.resident_blocks;
    const std::size_t waves = sample.block_ends.size() / resident;
    const Replay::Milestone from =
        waves >= 3 ? sample.block_ends[resident - 1] : Replay::Milestone{};
    const Replay::Milestone to = sample.block_ends[(waves >= 3 ? waves - 1 : 1) * resident - 1];
    const double pace =
        (to.cycles - from.cycles) / std::max(to.instructions - from.instructions, 1.0);
    return std::max(
        {pace * sample.instructions, sample.l1_cycles, sample.l2_cycles, sample.dram_cycles});
  }

  double uneven_cycles(double cycles_per_work, double start_cycles) {
    const std::vector<BlockTrace> longest = trace({sampler_.longest_block()}, kReplayWork / 4);
    Setting alone = setting_;
    alone.resident_blocks = 1;
    alone.share = 1;
    alone.buffers.resize(BufferNumbers::kMost, alone.buffers[0]);
    const Pace pace{replay(code_, longest, alone, constants_).cycles / longest[0].work,
                    cycles_per_work, setting_.resident_blocks};
    const std::uint64_t evened = blocks_ - std::min(blocks_, kMostBlocksPlayed);
    // However short a block is, it takes its turn to start.
    const double least = start_cycles / cycles_per_work;
    const auto work_of = [&](std::uint64_t block) {
      return std::max(sampler_.length_of(evened + block), least);
    };
    double evened_work = sampler_.mean_length() * static_cast<double>(blocks_);
    for (std::uint64_t block = evened; block < blocks_; ++block)
      evened_work -= sampler_.length_of(block);
    const double before = evened > 0 ? std::max(evened_work, 0.0) * cycles_per_work /
                                           static_cast<double>(multiprocessors_)
                                     : 0;
    return std::max(before + makespan(blocks_ - evened, work_of, multiprocessors_, pace),
                    longest[0].whole_work * pace.alone);
  }

  Sampler& sampler_;
  Code& code_;
  const Constants& constants_;
  std::uint64_t blocks_, multiprocessors_;
  std::uint64_t each_;  // blocks for the multiprocessor that gets most
  Setting setting_;
};

}  // namespace

Prediction predict(Sampler& sampler, Code& code, unsigned resident, double shared_bytes,
                   const Constants& constants) {
  return Predictor(sampler, code, resident, shared_bytes, constants).run();
}

}  // namespace warpsim::timing
