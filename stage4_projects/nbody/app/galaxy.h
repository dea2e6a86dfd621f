// A start worth watching: a disc galaxy, and a smaller one about to swing past it.
#pragma once

#include <cmath>
#include <cstdint>
#include <vector>

#include "common/common.cuh"

constexpr float kGalaxySoftening = 0.05F;
constexpr double kGalaxyDt = 0.004;

struct Galaxy {
  std::vector<float4> bodies, velocities;
};

// Body 0 and body 1 are the two cores. Of the stars, every fourth goes round the smaller core.
// n is at least 2.
inline Galaxy make_galaxy(int n, std::uint64_t seed) {
  struct Disc {
    float4 core, velocity;
    float radius, tilt;
  };
  constexpr float kStarShare = 0.1F;  // of a core's mass, for all its stars together
  constexpr float kTurn = 6.2831853F;
  const Disc discs[] = {{{-0.6F, 0.6F, 0, 0.675F}, {0.0F, -0.17F, 0, 0}, 1.0F, 0},
                        {{1.8F, -1.8F, 0, 0.225F}, {0.0F, 0.51F, 0, 0}, 0.5F, 0.6F}};
  Galaxy galaxy = {{discs[0].core, discs[1].core}, {discs[0].velocity, discs[1].velocity}};
  const std::vector<float> random = random_floats(std::size_t{3} * n, seed, 0, 1);
  for (std::size_t i = 2; i < random.size() / 3; ++i) {
    const auto [core, velocity, radius, tilt] = discs[i % 4 == 1 ? 1 : 0];
    const float inside = random[3 * i];  // the share of the disc's stars that are nearer its core
    const float r = radius * (0.15F + 0.85F * inside), angle = kTurn * random[3 * i + 1];
    const float height = 0.04F * radius * (random[3 * i + 2] - 0.5F);
    // On a circle, the pull of what lies inside is speed^2 / r.
    const float softened = std::hypot(r, kGalaxySoftening);
    const float speed = r * std::sqrt(core.w * (1 + kStarShare * inside) / softened) / softened;
    const auto tilted = [tilt = tilt](float4 from, float x, float y, float z, float w) {
      return float4{from.x + x, from.y + y * std::cos(tilt) - z * std::sin(tilt),
                    from.z + y * std::sin(tilt) + z * std::cos(tilt), w};
    };
    const float mass = kStarShare * (discs[0].core.w + discs[1].core.w) / static_cast<float>(n);
    galaxy.bodies.push_back(tilted(core, r * std::cos(angle), r * std::sin(angle), height, mass));
    galaxy.velocities.push_back(
        tilted(velocity, -speed * std::sin(angle), speed * std::cos(angle), 0, 0));
  }
  return galaxy;
}
