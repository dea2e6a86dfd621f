// Times the N-body steps beside the CPU, and records one simulation for the report to draw.
#include "common/bench/bench.h"
#include "stage4_projects/nbody/app/energy.h"
#include "stage4_projects/nbody/app/galaxy.h"
#include "stage4_projects/nbody/nbody.cuh"

namespace warpwise {
namespace {

// Two galaxies pass each other. Keeps the energy, and where some of the bodies are, at each frame.
Details record_run(decltype(leapfrog)* step, int n, int steps_per_frame) {
  constexpr int kMostShown = 1600, kFrames = 40;
  constexpr double kFrameTime = 60 * kGalaxyDt;
  constexpr float kHalfWidth = 3.2F, kPixels = 999;
  const double dt = kFrameTime / steps_per_frame;
  const Galaxy galaxy = make_galaxy(n, 1);
  const DeviceArray<float4> bodies("bodies", galaxy.bodies);
  const DeviceArray<float4> velocities("velocities", galaxy.velocities);
  const DeviceArray<float4> accelerations("accelerations", n);
  const auto energy = [&] { return energy_of(bodies, velocities, n, kGalaxySoftening).total(); };
  // x and y share one number of six digits, which keeps the file small. -1 is out of view.
  const auto place = [&](float4 body) -> double {
    if (!(std::fabs(body.x) < kHalfWidth && std::fabs(body.y) < kHalfWidth)) return -1;
    const auto pixel = [&](float at) { return std::round((at / kHalfWidth + 1) / 2 * kPixels); };
    return 1000 * pixel(body.x) + pixel(body.y);
  };

  const double start = energy();
  std::vector<double> drift, places;
  for (int frame = 0; frame <= kFrames; ++frame) {
    if (frame > 0)
      step(bodies, velocities, accelerations, n, kGalaxySoftening, dt, steps_per_frame);
    drift.push_back((energy() - start) / std::fabs(start));
    const std::vector<float4> now = bodies.download();
    for (int i = 0; i < std::min(n, kMostShown); ++i) places.push_back(place(now[i]));
  }
  return {{"bodies", {1.0 * n}},
          {"steps_per_frame", {1.0 * steps_per_frame}},
          {"dt", {dt}},
          {"drift", drift},
          {"places", places}};
}

// Returns whether the case was wanted.
bool time_bodies(Bench& bench, int n) {
  constexpr int kCpuBodies = 1024, kAllCoresBodies = 8192;
  if (!bench.begin_case(std::to_string(n), nbody_work(n))) return false;
  bench.items(1.0 * n * n);
  const Input<float4> bodies("bodies", random_bodies(n, 1));
  Output<float4> accelerations("accelerations", n);
  std::vector<float4> want(n);
  const auto on_cpu = [&](int first, int last) {
    accelerate_cpu(bodies.host(), want, kExampleSoftening, first, last);
  };
  bench.cpu([&] { on_cpu(0, kCpuBodies); }, 1.0 * kCpuBodies / n);
  bench.cpu_all_cores([&] { in_parallel(kAllCoresBodies, on_cpu); }, 1.0 * kAllCoresBodies / n);
  // The CPU has done the first bodies. The last are compared as well, and all must be written.
  on_cpu(n - 64, n);
  std::vector<double> tolerances(3 * n, 10);
  std::fill_n(tolerances.begin(), 3 * kAllCoresBodies, 1e-4);
  std::fill_n(tolerances.rbegin(), 3 * 64, 1e-4);
  bench.verify([&] { CUDA_CHECK(cudaMemset(accelerations, 0xff, accelerations.bytes())); },
               [&] {
                 const HostArray<float> got = {"accelerations", xyz(accelerations.download()), 3};
                 return compare(got, xyz(want), tolerances);
               });
  bench.steps(STEP_FUNCTION(accelerate),
              [&](auto* step) { step(bodies, accelerations, n, kExampleSoftening); });
  return true;
}

}  // namespace

void benchmark(Bench& bench) {
  time_bodies(bench, 8192);
  if (!time_bodies(bench, 65536)) return;
  bench.details(STEP_FUNCTION(leapfrog), [&](auto* step) {
    return bench.is_simulated() ? record_run(step, 1024, 12) : record_run(step, 16384, 60);
  });
}

}  // namespace warpwise
