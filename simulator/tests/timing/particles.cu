// Where a thread's data lives: structures or arrays, registers or local memory.
#include "timed.cuh"

struct Particle {
  float x, y, z, vx, vy, vz, mass, charge;
};

__global__ void move_structures(Particle* particles, float dt) {
  Particle& p = particles[blockIdx.x * blockDim.x + threadIdx.x];
  p.x += p.vx * dt;
  p.y += p.vy * dt;
  p.z += p.vz * dt;
}
__global__ void move_arrays(float* position, const float* velocity, int n, float dt) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  for (int axis = 0; axis < 3; ++axis) position[axis * n + i] += velocity[axis * n + i] * dt;
}
__global__ void weigh(const Particle* particles, float* out) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  out[i] = 9.81f * particles[i].mass;
}
// An index known only at run time puts the array in local memory.
__global__ void median(const float* in, float* out, int n, int count) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  float sorted[32];
  for (int k = 0; k < count; ++k) {
    float v = in[k * n + i];
    int at = k;
    for (; at > 0 && sorted[at - 1] > v; --at) sorted[at] = sorted[at - 1];
    sorted[at] = v;
  }
  out[i] = sorted[count / 2];
}
// A ring of 48 coupled values. With eight blocks on an SM, a thread has 32 registers, and spills.
template <int kResident>
__global__ void __launch_bounds__(256, kResident)
    ring(const float* in, float* out, int n, int turns) {
  constexpr int kValues = 48;
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  float v[kValues];
  for (int k = 0; k < kValues; ++k) v[k] = in[k * n + i];
#pragma unroll 1
  for (int t = 0; t < turns; ++t)
    for (int k = 0; k < kValues; ++k) v[k] = 0.5f * v[k] + 0.25f * v[(k + 7) % kValues];
  for (int k = 0; k < kValues; ++k) out[k * n + i] = v[k];
}

int main() {
  const int n = 1 << 22, few = 1 << 18;
  float *data = floats(8 * n), *out = zeros<float>(3 * n);
  Particle* particles = reinterpret_cast<Particle*>(floats(8 * n));
  timed("array of structures", [&] { move_structures<<<n / 256, 256>>>(particles, 0.01f); });
  timed("structure of arrays", [&] { move_arrays<<<n / 256, 256>>>(out, data, n, 0.01f); });
  timed("one field", [&] { weigh<<<n / 256, 256>>>(particles, out); });
  timed("local array", [&] { median<<<few / 128, 128>>>(data, out, few, 25); });
  timed("in registers", [&] { ring<1><<<few / 256, 256>>>(data, out, few, 50); });
  timed("spilled", [&] { ring<8><<<few / 256, 256>>>(data, out, few, 50); });
}
