// N-body: every body pulls on every other, by Newton's law of gravity with G = 1.
// The largest size that the check gives is 10,007 bodies.
#pragma once

#include <cmath>
#include <cstdint>
#include <vector>

#include "stage3_optimization/harness.cuh"

// A body is a float4: its position in x, y and z, and its mass in w. Velocities and accelerations
// are float4s too, whose w means nothing. All pointers are device memory.

// Every step: accelerations[i] is the sum, over all bodies j, of
//   mass_j * r / (|r|^2 + softening^2)^(3/2),   where r = position_j - position_i.
// The softening is above 0, so the term for j = i is 0.
void accelerate(const float4* bodies, float4* accelerations, int n, float softening);

// Steps 3 and 4: moves the bodies on by `steps` time steps of length dt, each a kick of dt / 2, a
// drift of dt and a kick of dt / 2. `accelerations` is room to work in, and holds nothing in
// particular before the call.
void leapfrog(float4* bodies, float4* velocities, float4* accelerations, int n, float softening,
              float dt, int steps);

// The CPU baseline, for the bodies from `first` up to `last`.
template <typename Real = float>
void accelerate_cpu(const std::vector<float4>& bodies, std::vector<float4>& accelerations,
                    Real softening, int first, int last) {
  for (int i = first; i < last; ++i) {
    const float4 body = bodies[i];
    Real x = 0, y = 0, z = 0;
    for (const float4& other : bodies) {
      const Real dx = Real{other.x} - body.x, dy = Real{other.y} - body.y,
                 dz = Real{other.z} - body.z;
      const Real squared = dx * dx + dy * dy + dz * dz + softening * softening;
      const Real strength = other.w / (squared * std::sqrt(squared));
      x += strength * dx;
      y += strength * dy;
      z += strength * dz;
    }
    accelerations[i] = {static_cast<float>(x), static_cast<float>(y), static_cast<float>(z), 0};
  }
}

template <typename Real = float>
void leapfrog_cpu(std::vector<float4>& bodies, std::vector<float4>& velocities, Real softening,
                  float dt, int steps) {
  const int n = static_cast<int>(bodies.size());
  const auto advance = [n](std::vector<float4>& values, const std::vector<float4>& rates, float t) {
    for (int i = 0; i < n; ++i) {
      values[i].x += t * rates[i].x;
      values[i].y += t * rates[i].y;
      values[i].z += t * rates[i].z;
    }
  };
  std::vector<float4> accelerations(n);
  accelerate_cpu(bodies, accelerations, softening, 0, n);
  for (int step = 0; step < steps; ++step) {
    advance(velocities, accelerations, dt / 2);
    advance(bodies, velocities, dt);
    accelerate_cpu(bodies, accelerations, softening, 0, n);
    advance(velocities, accelerations, dt / 2);
  }
}

// One body's pull on another is an interaction. By custom it counts as 20 operations.
constexpr double kFlopsPerInteraction = 20;
inline Work nbody_work(double n, int evaluations = 1) {
  return {evaluations * 2 * n * sizeof(float4), evaluations * n * n * kFlopsPerInteraction};
}

// Test data: positions from -1 to 1, and unequal masses that total about 1.
inline std::vector<float4> random_bodies(int n, std::uint64_t seed) {
  const std::vector<float> r = random_floats(std::size_t{4} * n, seed);
  std::vector<float4> bodies(n);
  for (std::size_t i = 0; i < bodies.size(); ++i) {
    bodies[i] = {r[4 * i], r[4 * i + 1], r[4 * i + 2],
                 (1 + r[4 * i + 3] / 2) / static_cast<float>(n)};
  }
  return bodies;
}

// The x, y and z of each, as rows of three.
inline std::vector<float> xyz(const std::vector<float4>& vectors) {
  std::vector<float> rows;
  for (const float4& vector : vectors) rows.insert(rows.end(), {vector.x, vector.y, vector.z});
  return rows;
}

constexpr float kExampleSoftening = 0.05F;

inline int run_accelerate(decltype(accelerate)* step) {
  constexpr int kBodies = 4096;
  const std::vector<float4> bodies = random_bodies(kBodies, 1);
  const DeviceBuffer<float4> device_bodies(bodies), accelerations(kBodies);
  const float gpu_ms =
      milliseconds_on_gpu([&] { step(device_bodies, accelerations, kBodies, kExampleSoftening); });
  std::vector<float4> want(kBodies);
  const float cpu_ms =
      milliseconds_on_cpu([&] { accelerate_cpu(bodies, want, kExampleSoftening, 0, kBodies); });
  return print_result(all_close(xyz(accelerations.to_host()), xyz(want), 1e-4), gpu_ms, cpu_ms,
                      nbody_work(kBodies));
}

inline int run_leapfrog(decltype(leapfrog)* step) {
  constexpr int kBodies = 2048, kSteps = 4;
  constexpr float kDt = 0.01F;
  std::vector<float4> bodies = random_bodies(kBodies, 1), velocities = random_bodies(kBodies, 2);
  const DeviceBuffer<float4> device_bodies(bodies), device_velocities(velocities), room(kBodies);
  const float gpu_ms = milliseconds_on_gpu([&] {
    step(device_bodies, device_velocities, room, kBodies, kExampleSoftening, kDt, kSteps);
  });
  // The GPU's bodies have moved twice, since its first call is not timed.
  const auto on_cpu = [&] { leapfrog_cpu(bodies, velocities, kExampleSoftening, kDt, kSteps); };
  on_cpu();
  const float cpu_ms = milliseconds_on_cpu(on_cpu);
  const bool right = all_close(xyz(device_bodies.to_host()), xyz(bodies), 1e-4) &&
                     all_close(xyz(device_velocities.to_host()), xyz(velocities), 1e-4);
  return print_result(right, gpu_ms, cpu_ms, nbody_work(kBodies, kSteps + 1));
}
