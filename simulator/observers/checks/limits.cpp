#include "observers/checks/limits.h"

#include <algorithm>
#include <utility>

namespace warpsim {
namespace {

using Outcome = LaunchResult::Outcome;

constexpr std::uint64_t kReviewInterval = std::uint64_t{1} << 18;  // a few milliseconds
// After about a second, a launch that is heading for twice its limit is refused at once.
constexpr std::uint64_t kInstructionsBeforeForecast = std::uint64_t{1} << 25;
constexpr double kForecastMargin = 2;

[[noreturn]] void stop_at_limit(Warp& warp, const Instruction& instruction, unsigned lane,
                                std::string message, std::string remedy) {
  Grid& grid = *warp.grid;
  if (Fault* fault = grid.report("limit", warp, instruction)) {
    fault->message = std::move(message);
    fault->note = grid.thread_name(warp, lane) + " was here";
    fault->remedy = std::move(remedy);
  }
  grid.stop(Outcome::kLimit, warp, instruction, lane);
}

// The instructions that the whole launch will take, if its blocks are alike.
double forecast(const Grid& grid) {
  if (grid.instructions < kInstructionsBeforeForecast) return 0;
  return static_cast<double>(grid.instructions) / static_cast<double>(grid.blocks_started) *
         static_cast<double>(grid.blocks_done > 0 ? grid.request.grid.count() : 1);
}

}  // namespace

void review_budget(Warp& warp, const Instruction& instruction, LaneMask lanes) {
  Grid& grid = *warp.grid;
  const LaunchRequest& request = grid.request;
  const std::uint64_t limit = request.instruction_limit;
  const bool spent = grid.instructions > limit;
  if (spent || forecast(grid) > kForecastMargin * static_cast<double>(limit)) {
    stop_at_limit(warp, instruction, first_lane(lanes),
                  std::string(spent ? "the launch passed" : "the launch would pass") +
                      " the limit of " + std::to_string(limit) +
                      " warp instructions: " + std::to_string(grid.blocks_done) + " of its " +
                      std::to_string(request.grid.count()) + " blocks took " +
                      std::to_string(grid.instructions),
                  "If a loop here never ends, fix it. Otherwise shrink the problem, or raise "
                  "WARPSIM_MAX_INSTRUCTIONS.");
  }
  if (request.progress && !request.progress(grid.blocks_done, grid.instructions)) {
    grid.stop(Outcome::kInterrupted, warp, instruction, first_lane(lanes));
  }
  grid.next_budget_check =
      grid.instructions + std::min(kReviewInterval, limit - grid.instructions) + 1;
}

void stop_deep_recursion(Warp& warp, const Instruction& instruction, LaneMask lanes,
                         unsigned depth) {
  stop_at_limit(warp, instruction, first_lane(lanes),
                "calls are nested " + std::to_string(depth) + " deep",
                "Does the recursion end? A thread's stack on a GPU is 1 KB unless "
                "cudaDeviceSetLimit raises it, so deep recursion needs a loop instead.");
}

void stop_output_flood(Warp& warp, const Instruction& instruction, unsigned lane) {
  stop_at_limit(warp, instruction, lane, "kernels printed more than the limit on output",
                "Every thread runs a printf. Print from a few, as in `if (i == 0)`, or raise "
                "WARPSIM_MAX_OUTPUT.");
}

void stop_unsupported(const Context& context, const Instruction& instruction,
                      const std::string& what) {
  Grid& grid = *context.warp.grid;
  const unsigned lane = first_lane(context.mask);
  if (Fault* fault = grid.report("unsupported", context.warp, instruction)) {
    fault->message = "the simulator cannot run " + what;
    fault->note = grid.thread_name(context.warp, lane) + " reaches it";
    fault->remedy = "This is the simulator's gap, not your mistake. Run the program on a GPU.";
  }
  grid.stop(Outcome::kUnsupported, context.warp, instruction, lane);
}

}  // namespace warpsim
