// Occupancy: multiply n floats by a factor, with a grid that just fills the GPU.
// The largest size that the check gives is n = 20,000,003.
#pragma once

#include <cstddef>
#include <utility>
#include <vector>

#include "stage3_optimization/harness.cuh"

// What each block of a launch takes up on its SM. The kernel leaves the shared memory unused: it
// stands for the tiles of a larger kernel, and lets us turn occupancy down at will.
struct BlockShape {
  int threads;
  int shared_bytes;
};

// What the step defines: out[i] = factor * in[i], in device memory, with blocks of that shape.
void scale(const float* in, float* out, int n, float factor, BlockShape shape);

// Whoever times this hands in `out`, so that allocating it is not counted.
inline std::vector<float> scale_cpu(const std::vector<float>& in, float factor,
                                    std::vector<float> out = {}) {
  out.resize(in.size());
  for (std::size_t i = 0; i < in.size(); ++i) out[i] = factor * in[i];
  return out;
}

inline Work scale_work(double n) { return {2 * n * sizeof(float), n}; }

inline int run_scale(decltype(scale)* step, BlockShape shape) {
  constexpr int kSize = 1 << 22;
  const std::vector<float> in = random_floats(kSize, 1);
  const DeviceBuffer<float> device_in(in), out(kSize);
  const float gpu_ms = milliseconds_on_gpu([&] { step(device_in, out, kSize, 3, shape); });
  std::vector<float> want(kSize);
  const float cpu_ms = milliseconds_on_cpu([&] { want = scale_cpu(in, 3, std::move(want)); });
  return print_result(out.to_host() == want, gpu_ms, cpu_ms, scale_work(kSize));
}
