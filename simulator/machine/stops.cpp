#include "machine/stops.h"

#include <algorithm>
#include <utility>

#include "machine/dispatcher.h"

namespace warpsim {
namespace {

using Outcome = LaunchResult::Outcome;

constexpr std::uint64_t kShortestReview = std::uint64_t{1} << 14;
constexpr std::uint64_t kLongestReview = std::uint64_t{1} << 18;  // a few milliseconds

// The instructions that the whole launch will take, if its blocks are alike.
double forecast(const Dispatcher::Progress& progress) {
  if (progress.instructions < kInstructionsBeforeForecast) return 0;
  return static_cast<double>(progress.instructions) / static_cast<double>(progress.blocks_started) *
         static_cast<double>(progress.blocks_done > 0 ? progress.blocks : 1);
}

}  // namespace

Fault cause_of(const Issuer& issuer, const Reason& reason) {
  const Grid& grid = *issuer.warp.grid;
  Fault cause;
  cause.kind = reason.kind;
  cause.where = grid.place(grid.place_of(*issuer.warp.frame, issuer.instruction)).line;
  cause.message = reason.message;
  cause.note = grid.thread_name(issuer.warp, issuer.lane);
  if (!reason.action.empty()) cause.note += " " + reason.action;
  cause.remedy = reason.remedy;
  cause.kernel = grid.request.kernel->name;
  return cause;
}

void stop(const Issuer& issuer, Outcome outcome, const Reason& reason) {
  throw Stop{outcome, cause_of(issuer, reason)};
}

void stop_at_limit(const Issuer& issuer, std::string message, std::string action,
                   std::string remedy) {
  stop(issuer, Outcome::kLimit,
       {"limit", std::move(message), std::move(action), std::move(remedy)});
}

void stop_unsupported(const Issuer& issuer, const std::string& what) {
  stop(issuer, Outcome::kUnsupported,
       {"unsupported", "the simulator cannot run " + what, "reaches it",
        "This is the simulator's gap, not your mistake. Run the program on a GPU."});
}

void stop_deep_recursion(const Issuer& issuer, unsigned depth) {
  stop_at_limit(issuer, "calls are nested " + std::to_string(depth) + " deep", "was here",
                "Does the recursion end? A thread's stack on a GPU is 1 KB unless "
                "cudaDeviceSetLimit raises it, so deep recursion needs a loop instead.");
}

void stop_stack_overflow(const Issuer& issuer, unsigned depth) {
  stop_at_limit(
      issuer,
      "recursion overflows the thread's stack of " +
          std::to_string(issuer.warp.grid->request.stack_bytes) + " bytes",
      "is " + std::to_string(depth) + " calls deep",
      "Does the recursion end? If so, use a loop, or raise the size with "
      "cudaDeviceSetLimit(cudaLimitStackSize, bytes). A GPU fails with an illegal address.");
}

void stop_wmma_on_local_array(const Issuer& issuer, const SourceLine& where) {
  Fault cause = cause_of(
      issuer, {"invalid-pointer", "a WMMA load or store of a thread's own array", "passes it",
               "The whole warp moves one matrix, so it must lie in global or shared memory. "
               "Declare the array __shared__."});
  cause.where = where;
  throw Stop{Outcome::kTrap, std::move(cause)};
}

void stop_output_flood(const Issuer& issuer) {
  stop_at_limit(issuer, "kernels printed more than the limit on output", "was here",
                "Every thread runs a printf. Print from a few, as in `if (i == 0)`, or raise "
                "WARPSIM_MAX_OUTPUT.");
}

void review_budget(const Issuer& issuer) {
  Grid& grid = *issuer.warp.grid;
  const std::uint64_t fresh =
      grid.instructions - std::exchange(grid.last_review, grid.instructions);
  const Dispatcher::Progress progress = grid.dispatcher.account(fresh);
  const std::uint64_t limit = grid.request.instruction_limit;
  const bool spent = progress.instructions > limit;
  if (spent || forecast(progress) > kForecastMargin * static_cast<double>(limit)) {
    stop_at_limit(issuer,
                  std::string(spent ? "the launch passed" : "the launch would pass") +
                      " the limit of " + std::to_string(limit) +
                      " warp instructions: " + std::to_string(progress.blocks_done) + " of its " +
                      std::to_string(progress.blocks) + " blocks took " +
                      std::to_string(progress.instructions),
                  "was here",
                  "If a loop here never ends, fix it. Otherwise shrink the problem, or raise "
                  "WARPSIM_MAX_INSTRUCTIONS.");
  }
  if (!grid.dispatcher.goes_on(grid.turn)) stop(issuer, Outcome::kInterrupted, {"", "", "", ""});
  const std::uint64_t interval = std::clamp(grid.instructions, kShortestReview, kLongestReview);
  grid.next_review = grid.instructions + std::min(interval, limit - progress.instructions) + 1;
}

}  // namespace warpsim
