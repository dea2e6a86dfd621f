// The total energy of a system, which an honest simulation keeps.
#pragma once

#include <cuda_runtime.h>

struct Energy {
  double kinetic, potential;

  [[nodiscard]] double total() const { return kinetic + potential; }
};

// For bodies and velocities in device memory, with the potential that the softened pull has.
Energy energy_of(const float4* bodies, const float4* velocities, int n, float softening);
