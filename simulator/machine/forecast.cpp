#include "machine/forecast.h"

#include <algorithm>
#include <optional>
#include <string>
#include <utility>

#include "decode/arithmetic/relations.h"
#include "machine/stops.h"

namespace warpsim {
namespace {

using Wide = unsigned __int128;

constexpr std::uint64_t kNever = ~std::uint64_t{0};
constexpr std::uint64_t kTripsToSettle = 8;  // a counter's copies lag behind it at first

// The instructions that a loop with no end in sight gets: some seconds' worth, at the usual limit.
std::uint64_t patience_at(std::uint64_t limit) {
  constexpr std::uint64_t kUsual = 200'000'000;
  return std::clamp(kUsual, limit / 20, limit / 4);
}

// The least k for which k * step % modulus lies in [low, high], where 0 < low <= high < modulus.
// If the multiples step over the range, it asks how often they must wrap, as Euclid's algorithm
// does.
std::optional<Wide> first_multiple_in(Wide step, Wide modulus, Wide low, Wide high) {
  if (step == 0) return std::nullopt;
  const Wide direct = (low + step - 1) / step;
  if (direct * step <= high) return direct;
  const std::optional<Wide> wraps =
      first_multiple_in(modulus % step, step, step - high % step, step - low % step);
  if (!wraps) return std::nullopt;
  return (low + *wraps * modulus + step - 1) / step;
}

// One side of a test, in one lane.
struct Side {
  std::uint64_t value, step;
};

// After how many trips the test changes its result. It may give too few.
std::uint64_t trips_to_change(const CounterTest& test, Side a, Side b) {
  const std::uint64_t top = test.wide ? kNever : kNever >> 32;
  const auto trips_into = [&](Side side, std::uint64_t low, std::uint64_t high) {
    return static_cast<std::uint64_t>(first_multiple_in(side.step & top, Wide{top} + 1,
                                                        (low - side.value) & top,
                                                        (high - side.value) & top)
                                          .value_or(kNever));
  };
  const auto holds_if = [&](unsigned relation) { return (test.relations & relation) != 0; };
  if (holds_if(arithmetic::kLess) == holds_if(arithmetic::kGreater)) {
    const Side gap{a.value - b.value, a.step - b.step};
    return (gap.value & top) == 0 ? trips_into(gap, 1, top) : trips_into(gap, 0, 0);
  }
  if (a.step != 0 && b.step != 0) return 1;
  // Whether the two results are those of counter <= bound, and not of counter < bound.
  bool inclusive = holds_if(arithmetic::kLess) == holds_if(arithmetic::kEqual);
  if (a.step == 0) {
    std::swap(a, b);
    inclusive = !inclusive;
  }
  const std::uint64_t sign = test.is_signed ? top / 2 + 1 : 0;
  const Side counter{a.value ^ sign, a.step};
  const std::uint64_t split = ((b.value ^ sign) + (inclusive ? 1 : 0)) & top;
  if (split == 0) return kNever;
  return counter.value < split ? trips_into(counter, split, top)
                               : trips_into(counter, 0, split - 1);
}

// The two sides of each test, one after the other.
std::vector<Lanes<std::uint64_t>> read_sides(const Loop& loop, const Frame& frame) {
  std::vector<Lanes<std::uint64_t>> sides;
  for (const CounterTest& test : loop.tests) {
    for (const Slot slot : frame.function->code[test.pc].in) {
      Lanes<std::uint64_t>& values = sides.emplace_back();
      for (unsigned lane = 0; lane < kWarpSize; ++lane) {
        values[lane] = test.wide ? frame.registers().at<std::uint64_t>(slot)[lane]
                                 : frame.registers().at<std::uint32_t>(slot)[lane];
      }
    }
  }
  return sides;
}

// Of the lane whose tests stay the same for longest.
struct Outlook {
  std::uint64_t trips = 0;
  unsigned lane = 0;
};

Outlook outlook_of(const Loop& loop, const Path& path, const LoopWatch& watch) {
  const std::vector<Lanes<std::uint64_t>> now = read_sides(loop, *path.frame);
  Outlook longest;
  for (const unsigned lane : EachLane(path.lanes)) {
    const auto side = [&](std::size_t i) {
      return Side{watch.sides[i][lane], now[i][lane] - watch.sides[i][lane]};
    };
    std::uint64_t trips = kNever;
    for (std::size_t i = 0; i < loop.tests.size(); ++i) {
      trips = std::min(trips, trips_to_change(loop.tests[i], side(2 * i), side(2 * i + 1)));
    }
    if (trips > longest.trips) longest = {trips, lane};
  }
  return longest;
}

std::string distance_text(std::uint64_t trips) {
  return "has " + std::to_string(trips) + " iterations to go";
}

[[noreturn]] void stop_endless(const Issuer& issuer) {
  stop(issuer, LaunchResult::Outcome::kHang,
       {"hang", "a loop that never ends", "has a counter that never meets its bound",
        "Does it step over the bound? Test with < and not with !=, and check the step's size and "
        "the counter's type."});
}

[[noreturn]] void stop_too_long(const Issuer& issuer, std::uint64_t trips) {
  stop_at_limit(issuer,
                "a loop would pass the limit of " +
                    std::to_string(issuer.warp.grid->request.instruction_limit) +
                    " warp instructions",
                distance_text(trips),
                "Does its counter move away from the bound, or wrap around? If the loop is meant, "
                "shrink the problem, or raise WARPSIM_MAX_INSTRUCTIONS.");
}

[[noreturn]] void stop_aimless(const Issuer& issuer, std::uint64_t instructions) {
  stop_at_limit(issuer,
                "one warp has spent " + std::to_string(instructions) +
                    " instructions in a loop with no end in sight",
                "is still in it",
                "Can its condition ever become false? If it can, raise WARPSIM_MAX_INSTRUCTIONS: "
                "such a loop gets at least a twentieth of that.");
}

}  // namespace

void forecast_trips(const Warp& warp, const Path& path, const Loop& loop, LoopWatch& watch) {
  const Grid& grid = *warp.grid;
  LoopWatch::Pace& pace = watch.pace;
  if (watch.trips < kTripsToSettle || !grid.request.sample.is_whole()) return;
  if (std::exchange(pace.sampled, path.lanes) != path.lanes) {
    watch.sides = read_sides(loop, *path.frame);
    return;
  }
  const std::uint64_t now = instructions_of(warp);
  const std::uint64_t per_trip = (now - pace.at) / (watch.trips - pace.trips);
  const bool quiet = pace.version == grid.memory_version;
  pace = {now, watch.trips, pace.start, quiet ? pace.quiet_since : now, grid.memory_version, 0};

  const auto [trips, lane] = outlook_of(loop, path, watch);
  const std::uint32_t pc = loop.tests.empty() ? loop.latch : loop.tests.front().pc;
  const Issuer issuer{warp, path.frame->function->code[pc], lane};
  const std::uint64_t limit = grid.request.instruction_limit;
  const Wide ahead = Wide{trips} * per_trip;
  if (loop.counted && !loop.tests.empty()) {
    if (trips == kNever) stop_endless(issuer);
    if (now - pace.start >= std::min(kInstructionsBeforeForecast, patience_at(limit)) &&
        ahead > Wide{limit} * kForecastMargin) {
      stop_too_long(issuer, trips);
    }
  } else if (ahead > limit) {
    // Data may end it. While it changes memory it gets on, unless a counter has missed its bound.
    const bool missed = trips == kNever && !loop.tests.empty();
    const std::uint64_t spent = now - (missed ? pace.start : pace.quiet_since);
    if (spent > patience_at(limit)) stop_aimless(issuer, spent);
  }
}

}  // namespace warpsim
