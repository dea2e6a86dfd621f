// Ending a launch early: where a GPU would, and where the simulator cannot go on.
#pragma once

#include <string>

#include "machine/grid.h"

namespace warpsim {

// Thrown to end the launch.
struct Stop {
  LaunchResult::Outcome outcome;
  Fault cause;
};

struct Reason {
  const char* kind;
  std::string message;
  std::string action;  // of the thread: "reaches it"
  std::string remedy;
};

// The remedy for a stop that the machine makes and leaves to the checks to explain.
inline constexpr const char* kAskTheChecks = "Run it with the checks, which say why.";

// After about a second, a launch or a loop that is heading for twice the limit is refused at once.
constexpr std::uint64_t kInstructionsBeforeForecast = std::uint64_t{1} << 25;
constexpr unsigned kForecastMargin = 2;

Fault cause_of(const Issuer& issuer, const Reason& reason);
[[noreturn]] void stop(const Issuer& issuer, LaunchResult::Outcome outcome, const Reason& reason);
[[noreturn]] void stop_at_limit(const Issuer& issuer, std::string message, std::string action,
                                std::string remedy);
[[noreturn]] void stop_unsupported(const Issuer& issuer, const std::string& what);
[[noreturn]] void stop_deep_recursion(const Issuer& issuer, unsigned depth);
[[noreturn]] void stop_stack_overflow(const Issuer& issuer, unsigned depth);
[[noreturn]] void stop_wmma_on_local_array(const Issuer& issuer, const SourceLine& where);
[[noreturn]] void stop_output_flood(const Issuer& issuer);

void review_budget(const Issuer& issuer);

// Called wherever a launch can go on without end: at each loop, call and new warp.
inline void check_budget(const Issuer& issuer) {
  const Grid& grid = *issuer.warp.grid;
  if (grid.instructions >= grid.next_review) review_budget(issuer);
}

}  // namespace warpsim
