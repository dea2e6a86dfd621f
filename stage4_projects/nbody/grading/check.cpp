// Grades the N-body steps: the right pull with ever fewer loads, and orbits that keep their energy.
#include "common/check/check.h"

#include <algorithm>
#include <cmath>
#include <string>
#include <vector>

#include "stage4_projects/nbody/nbody.cuh"

using namespace warpwise;

namespace {

constexpr int kProfiledBodies = 1024;
constexpr int kMostBodies = 10'007;
constexpr float kSoftening = 0.125F;

// The x, y and z of an array of float4s, as rows of three.
HostArray<float> rows_of(const DeviceArray<float4>& vectors, const std::string& name) {
  return {name, xyz(vectors.download()), 3};
}

// A float4 array is poisoned as a whole, so this poisons each of its floats.
std::vector<float4> unwritten(int n) {
  const auto bad = poison<float>();
  return std::vector<float4>(n, {bad, bad, bad, bad});
}

double softened_distance(float4 a, float4 b) {
  const double dx = a.x - b.x, dy = a.y - b.y, dz = a.z - b.z;
  return std::sqrt(dx * dx + dy * dy + dz * dz + kSoftening * kSoftening);
}

// Rounding in the sum, and a few dozen roundings' worth in each term.
std::vector<double> pull_tolerances(const std::vector<float4>& bodies) {
  std::vector<double> tolerances;
  for (const float4& body : bodies) {
    double magnitude = 0;
    for (const float4& other : bodies) {
      const double distance = softened_distance(body, other);
      magnitude += other.w / (distance * distance);
    }
    tolerances.insert(tolerances.end(), 3, sum_tolerance(bodies.size() + 32, magnitude));
  }
  return tolerances;
}

Run accelerate_and_compare(int n) {
  const Input<float4> bodies("bodies", random_bodies(n, n));
  const DeviceArray<float4> accelerations("accelerations", unwritten(n));
  Run result = run(format("n = %d", n), [&] { accelerate(bodies, accelerations, n, kSoftening); });
  std::vector<float4> want(n);
  accelerate_cpu<double>(bodies.host(), want, kSoftening, 0, n);
  expect_close(rows_of(accelerations, "accelerations"), xyz(want), pull_tolerances(bodies.host()));
  expect_gpu_worked_alone(result, bodies.bytes(), n * sizeof(float3));
  return result;
}

struct System {
  System(const std::vector<float4>& bodies, const std::vector<float4>& velocities)
      : n(static_cast<int>(bodies.size())),
        bodies("bodies", bodies),
        velocities("velocities", velocities),
        accelerations("accelerations", n) {}

  Run move(float dt, int steps) {
    accelerations.upload(unwritten(n));
    Run result = run(format("n = %d, dt = %g, steps = %d", n, dt, steps), [&] {
      leapfrog(bodies, velocities, accelerations, n, kSoftening, dt, steps);
    });
    expect_gpu_worked_alone(result, bodies.bytes(), n * sizeof(float3));
    return result;
  }

  [[nodiscard]] double energy() const {
    const std::vector<float4> at = bodies.download(), speeds = velocities.download();
    double total = 0;
    for (int i = 0; i < n; ++i) {
      const float4 v = speeds[i];
      total += 0.5 * at[i].w * (v.x * v.x + v.y * v.y + v.z * v.z);
      for (int j = 0; j < i; ++j) total -= at[i].w * at[j].w / softened_distance(at[i], at[j]);
    }
    return total;
  }

  int n;
  DeviceArray<float4> bodies, velocities, accelerations;
};

HostArray<float> masses_of(const std::vector<float4>& bodies) {
  HostArray<float> masses = {"masses", {}};
  for (const float4& body : bodies) masses.values.push_back(body.w);
  return masses;
}

// The velocities that leapfrog's other usual form ends with.
std::vector<float> drift_kick_drift(std::vector<float4> bodies, std::vector<float4> velocities,
                                    float dt, int steps) {
  const int n = static_cast<int>(bodies.size());
  std::vector<float4> accelerations(n);
  const auto advance = [n](std::vector<float4>& values, const std::vector<float4>& rates, float t) {
    for (int i = 0; i < n; ++i) {
      const float4 v = values[i], r = rates[i];
      values[i] = {v.x + t * r.x, v.y + t * r.y, v.z + t * r.z, v.w};
    }
  };
  for (int step = 0; step < steps; ++step) {
    advance(bodies, velocities, step == 0 ? dt / 2 : dt);
    accelerate_cpu<double>(bodies, accelerations, kSoftening, 0, n);
    advance(velocities, accelerations, dt);
  }
  return xyz(velocities);
}

Run leapfrog_and_compare(int n, int steps) {
  constexpr float kDt = 0.0625F;
  constexpr double kTolerance = 2e-5;  // a step of another method is off by dt^2 / 2 times the pull
  std::vector<float4> bodies = random_bodies(n, n), velocities = random_bodies(n, n + 1);
  System system(bodies, velocities);
  Run result = system.move(kDt, steps);
  const std::vector<float> other_way = drift_kick_drift(bodies, velocities, kDt, steps);
  leapfrog_cpu<double>(bodies, velocities, kSoftening, kDt, steps);
  const HostArray<float> speeds = rows_of(system.velocities, "velocities");
  if (compare(speeds, xyz(velocities), kTolerance) && !compare(speeds, other_way, kTolerance)) {
    refuse(
        "this is drift-kick-drift, but this step wants kick-drift-kick",
        "Both are leapfrog, and both keep the energy, but their results differ a little. Kick for\n"
        "dt / 2, drift for dt, and kick for dt / 2 with the pull at the new positions.");
  }
  expect_equal(masses_of(system.bodies.download()), masses_of(bodies).values);
  expect_close(rows_of(system.bodies, "bodies"), xyz(bodies), kTolerance);
  expect_close(speeds, xyz(velocities), kTolerance);
  return result;
}

void expect_threads_for_all(const Run& result, int n) {
  const auto fills = [n](const warpsim::Launch& launch) {
    const double threads = static_cast<double>(launch.grid.count() * launch.block.count());
    return step() < Step::kFast ? threads >= n / 4.0 : threads >= n;
  };
  if (std::any_of(result.launches.begin(), result.launches.end(), fills)) return;
  refuse(format("too few threads for %d bodies", n),
         "A GPU needs tens of thousands of threads to be busy, and there are only so many bodies.\n"
         "If a thread takes several bodies, let several threads share the sum for each.",
         result.launches.front().where);
}

}  // namespace

TEST_CASE("the right pull at awkward sizes") {
  for (const int n : {256, 1, 2, 33, 257, 1031}) accelerate_and_compare(n);
}

// Two unequal bodies go once round a tilted ellipse.
TEST_CASE("an orbit keeps its energy" * when(step() >= Step::kLeapfrog)) {
  constexpr double kMostDrift = 0.01;
  System pair({{-0.25F, 0, 0, 0.75F}, {0.75F, 0, 0, 0.25F}},
              {{0, -0.2F, -0.05F, 0}, {0, 0.6F, 0.15F, 0}});
  const double start = pair.energy();
  double drift = 0;
  for (int quarter = 0; quarter < 4 && !std::isnan(drift); ++quarter) {
    pair.move(0.0625F, 17);
    drift = std::max(std::fabs(pair.energy() / start - 1), drift);
  }
  if (drift <= kMostDrift) return;
  refuse(
      format("the energy of two bodies drifts by %.1f%% in one orbit, but this step wants at "
             "most %.0f%%",
             100 * drift, 100 * kMostDrift),
      "This step wants kick-drift-kick, which looks the same backwards: half a kick with the\n"
      "pull at the old positions, a whole drift, and half a kick with the pull at the new ones.\n"
      "The masses must not change.");
}

TEST_CASE("the bodies go where leapfrog takes them" * when(step() >= Step::kLeapfrog)) {
  leapfrog_and_compare(33, 3);
  leapfrog_and_compare(259, 1);
}

TEST_CASE("right at full size" * when(on_gpu())) {
  accelerate_and_compare(kMostBodies);
  if (step() >= Step::kLeapfrog) leapfrog_and_compare(3001, 3);
}

TECHNIQUE_CASE("each step removes a cost", true) {
  const Run result = accelerate_and_compare(kProfiledBodies);
  const double interactions = 1.0 * kProfiledBodies * kProfiledBodies;
  expect_threads_for_all(result, kProfiledBodies);
  expect_at_least(result, counter::active_lanes / counter::warp_instructions, 8,
                  "Most of each warp is idle. The order is <<<blocks, threads>>>.");
  if (step() >= Step::kTiled) {
    expect_at_most(result, counter::global_load_bytes.per(interactions, "interaction"), 1,
                   "Let a block load each body once, into shared memory, for all its threads.");
  }
  if (step() == Step::kFast) {
    const Metric loads =
        counter::shared_load_requests + counter::local_load_requests + counter::shuffles;
    expect_at_most(result, loads.per(interactions / 32, "32 interactions"), 0.6,
                   "Load a body once, and use it for all of this thread's bodies. Unroll the loop\n"
                   "over those, so that they stay in registers.");
    expect_at_most(result, counter::fp64_flops.per(interactions, "interaction"), 0.1,
                   "Most GPUs are very slow in double precision. Write 1.0f, not 1.0.");
  }
}

TECHNIQUE_CASE("one sum of the pull for each step", step() >= Step::kLeapfrog) {
  constexpr int kBodies = 128, kSteps = 4;
  const double once = accelerate_and_compare(kBodies).value(counter::fp32_flops);
  const double sums = leapfrog_and_compare(kBodies, kSteps).value(counter::fp32_flops) / once;
  if (sums <= kSteps + 1.5) return;
  refuse(format("the pull is summed %.0f times in %d steps, but this step wants %d", sums, kSteps,
                kSteps + 1),
         "No body moves between the kick that ends a step and the kick that begins the next, so\n"
         "both can use the same accelerations.");
}

// The work grows with the square, so no more bodies can be run than earlier cases have.
SCALE_CASE(true) {
  const DeviceArray<float4> bodies("bodies", kMostBodies), velocities("velocities", kMostBodies),
      accelerations("accelerations", kMostBodies);
  const std::string label = format("n = %d", kMostBodies);
  const Run largest =
      dry_run(label, [&] { accelerate(bodies, accelerations, kMostBodies, kSoftening); });
  expect_gpu_filled(largest, 3);
  expect_threads_for_all(largest, kMostBodies);
  if (step() < Step::kLeapfrog) return;
  dry_run(label,
          [&] { leapfrog(bodies, velocities, accelerations, kMostBodies, kSoftening, 1, 1); });
}
