#include "stage4_projects/nbody/app/energy.h"

#include "stage3_optimization/harness.cuh"

namespace {

constexpr int kBlock = 128;

// Each pair is counted by its later body. The sums are doubles, so that their rounding stays far
// below the drift that they are to show.
__global__ void energy_kernel(const float4* bodies, const float4* velocities, Energy* energies,
                              int n, float softening) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i >= n) return;
  float4 body = bodies[i], v = velocities[i];
  double depth = 0;
  for (int j = 0; j < i; ++j) {
    float4 other = bodies[j];
    float dx = other.x - body.x, dy = other.y - body.y, dz = other.z - body.z;
    depth += other.w * rsqrtf(dx * dx + dy * dy + dz * dz + softening * softening);
  }
  energies[i] = {0.5 * body.w * (v.x * v.x + v.y * v.y + v.z * v.z), -body.w * depth};
}

}  // namespace

Energy energy_of(const float4* bodies, const float4* velocities, int n, float softening) {
  const DeviceBuffer<Energy> energies(n);
  energy_kernel<<<ceil_div(n, kBlock), kBlock>>>(bodies, velocities, energies, n, softening);
  CUDA_CHECK(cudaGetLastError());
  Energy sum = {};
  for (const Energy& each : energies.to_host()) {
    sum.kinetic += each.kinetic;
    sum.potential += each.potential;
  }
  return sum;
}
