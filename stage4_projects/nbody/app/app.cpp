// Moves the bodies of a CSV file, or of a generated galaxy: ./course app nbody --galaxy 100
#include "common/files/app.h"

#include <algorithm>
#include <climits>

#include "stage4_projects/nbody/app/energy.h"
#include "stage4_projects/nbody/app/units.h"
#include "stage4_projects/nbody/nbody.cuh"

namespace warpwise {
namespace {

constexpr int kMostBodies = 1 << 20, kMostSteps = 10000000, kReadings = 20;
constexpr double kMostSimulatedInteractions = 2e8, kMostSimulatedSteps = 2000;
constexpr double kLeastSoftening = 1e-9;  // of the system's size: its inverse cube must fit a float
constexpr double kAlarmingDrift = 0.01;
constexpr const char* kUsage = R"(usage: ./course app nbody BODIES.csv [options]
       ./course app nbody --galaxy N [options]
The file has the columns x, y, z, vx, vy, vz and mass: in that order, or in any under a header.
  --galaxy N         generates two galaxies, of N bodies in all
  --seed N           chooses their stars (default 1)
  --steps N          how many time steps (default 100)
  --dt T             the length of one (default: to suit the system's size and mass)
  --softening L      the distance below which the pull fades (default: 1/100 of the size)
  --gravity G        the constant of gravity in your units (default 1; 6.674e-11 for m, kg and s)
  --out OUT          writes the bodies as they end up, in a form that can be read again
  --energy OUT       writes the energy at up to 21 times, relative to the centre of mass)";

Table galaxy_table(int n, int seed) {
  const Galaxy galaxy = make_galaxy(n, seed);
  Table table = {kBodyColumns.size(), kBodyColumns, {}, {}};
  for (int i = 0; i < n; ++i) {
    const float4 at = galaxy.bodies[i], v = galaxy.velocities[i];
    table.values.insert(table.values.end(), {at.x, at.y, at.z, v.x, v.y, v.z, at.w});
  }
  return table;
}

Table starting_bodies(const Options& options, const CsvFormat& csv) {
  if (!options.has("galaxy"))
    return as_bodies(read_csv(options.operands()[0], csv), options.operands()[0]);
  if (options.has("gravity"))
    throw UserError("--galaxy has a gravity of 1, so leave --gravity out");
  return galaxy_table(options.whole("galaxy", 0, 2, kMostBodies),
                      options.whole("seed", 1, 0, INT_MAX));
}

void require_feasible(double n, int steps) {
  if (n > kMostBodies) {
    throw UserError("there are " + figure(n) + " bodies, and the limit is " + figure(kMostBodies));
  }
  if (simulated() &&
      (n * n * (steps + 2) > kMostSimulatedInteractions || steps > kMostSimulatedSteps)) {
    throw UserError("the simulator takes up to " + figure(kMostSimulatedSteps) + " steps, and " +
                    figure(kMostSimulatedInteractions) +
                    " for bodies x bodies x (steps + 2). Ask for less, or use a GPU");
  }
}

struct History {
  Table energies = {4, {"time", "kinetic", "potential", "total"}, {}, {}};
  double drift = 0;  // the most that the total moved, over the larger of its two parts at the start
  double ms = 0, evaluations = 0;
};

// dt and softening are in the user's units.
History simulate(Galaxy& state, const Units& units, double dt, double softening, int steps) {
  const int n = static_cast<int>(state.bodies.size());
  const auto own_dt = static_cast<float>(dt / units.time());
  const auto own_softening = static_cast<float>(softening / units.length());
  const DeviceArray<float4> bodies("bodies", state.bodies),
      velocities("velocities", state.velocities);
  const DeviceArray<float4> accelerations("accelerations", n);
  History history;
  GpuTimer timer;
  const Energy start = energy_of(bodies, velocities, n, own_softening);
  const double scale = std::max(start.kinetic, -start.potential);
  for (int done = 0;;) {
    const Energy now = done == 0 ? start : energy_of(bodies, velocities, n, own_softening);
    if (!std::isfinite(now.total())) {
      throw UserError(format(
          "after %d steps the numbers no longer fit a float. Check --dt, --gravity and the units",
          done));
    }
    if (scale > 0)
      history.drift = std::max(history.drift, std::fabs(now.total() - start.total()) / scale);
    std::vector<double>& rows = history.energies.values;
    rows.push_back(done * dt);
    for (const double part : {now.kinetic, now.potential, now.total()})
      rows.push_back(part * units.energy());
    if (done == steps) break;

    const int count = std::min(ceil_div(steps, kReadings), steps - done);
    timer.start();
    leapfrog(bodies, velocities, accelerations, n, own_softening, own_dt, count);
    history.ms += timer.stop_ms();
    require_no_fault();
    history.evaluations += count + 1;
    done += count;
  }
  state = {bodies.download(), velocities.download()};
  return history;
}

}  // namespace

void app(int argc, char** argv) {
  const Options options = options_with_csv(
      argc, argv, {"galaxy", "seed", "steps", "dt", "softening", "gravity", "out", "energy"});
  const std::string usage = std::string(kUsage) + kCsvUsage;
  if (options.has("help")) return void(std::puts(usage.c_str()));
  const bool generated = options.has("galaxy");
  if (options.operands().size() != (generated ? 0 : 1))
    throw UserError("name one CSV file, or give --galaxy\n" + usage);
  const int steps = options.whole("steps", 100, 0, kMostSteps);
  const CsvFormat csv = csv_format(options);
  const Table start = starting_bodies(options, csv);
  const auto n = static_cast<double>(start.rows());
  require_feasible(n, steps);

  const Units units(start, options.positive("gravity", 1));
  const double dt = options.positive("dt", generated ? kGalaxyDt : units.time() / 200);
  const double softening =
      options.positive("softening", generated ? kGalaxySoftening : units.length() / 100);
  if (softening < kLeastSoftening * units.length()) {
    throw UserError(format("--softening is too small for floats: give at least %.2g",
                           1.1 * kLeastSoftening * units.length()));
  }
  Galaxy state = units.into(start);
  const History history = simulate(state, units, dt, softening, steps);

  const Table end = units.out_of(state, start, steps * dt);
  if (!std::all_of(end.values.begin(), end.values.end(),
                   [](double value) { return std::isfinite(value); })) {
    throw UserError("the positions no longer fit a float. Check --dt, --gravity and the units");
  }
  std::vector<OutputFile> files;
  if (options.has("out")) files.push_back({options.text("out"), to_csv(end, csv)});
  if (options.has("energy"))
    files.push_back({options.text("energy"), to_csv(history.energies, csv)});
  save_outputs(files, options.operands());

  std::printf("bodies    %s, with a softening of %.6g\n", figure(n).c_str(), softening);
  std::printf("steps     %s of %.6g, to a time of %.6g\n", figure(steps).c_str(), dt, steps * dt);
  std::printf("energy    %.7g at the start, with a drift of at most %.1e\n",
              history.energies.values[3], history.drift);
  if (!simulated() && steps > 0) {
    std::printf("time      %.3f ms, or %.1f billion interactions a second\n", history.ms,
                n * n * history.evaluations / history.ms / 1e6);
  }
  if (history.drift > kAlarmingDrift) {
    std::fputs("warning: the energy is not kept. Lower --dt, or raise --softening.\n", stderr);
  }
}

}  // namespace warpwise
