// Monte Carlo: throw n darts at random into the unit square, and count those within `radius` of
// the corner (0, 0). With a radius of 1 that is a quarter circle, so 4 hits / n is close to pi.
// The largest size that the check gives is n = 50,000,017.
#pragma once

#include <curand.h>

#include <cmath>
#include <cstdint>
#include <vector>

#include "stage3_optimization/harness.cuh"

// CUDA_CHECK, for cuRAND's own kind of status. curand.h says what each number means.
#define CURAND_CHECK(call)                                                                 \
  do {                                                                                     \
    const curandStatus_t curand_check_status = (call);                                     \
    if (curand_check_status != CURAND_STATUS_SUCCESS) {                                    \
      std::fprintf(stderr, "%s:%d: %s failed with status %d\n", __FILE__, __LINE__, #call, \
                   static_cast<int>(curand_check_status));                                 \
      std::exit(EXIT_FAILURE);                                                             \
    }                                                                                      \
  } while (false)

// Both steps set *hits, which is device memory. The same seed must give the same darts, and
// another seed must give others.

// What step 2 defines. `xy` is device memory with room for 2 n floats.
curandGenerator_t make_generator(std::uint64_t seed);
void throw_stored_darts(curandGenerator_t generator, float* xy, int n, float radius,
                        unsigned* hits);

// What step 3 defines.
void throw_darts(std::uint64_t seed, int n, float radius, unsigned* hits);

__host__ __device__ inline bool is_hit(float x, float y, float radius) {
  return x * x + y * y <= radius * radius;
}

inline unsigned throw_darts_cpu(std::uint64_t seed, int n, float radius) {
  unsigned hits = 0;
  for (int i = 0; i < n; ++i) {
    const float x = 0x1p-32f * static_cast<float>(next_random(seed));
    const float y = 0x1p-32f * static_cast<float>(next_random(seed));
    hits += is_hit(x, y, radius) ? 1 : 0;
  }
  return hits;
}

// Random answers cannot be compared digit for digit, but their spread is known. For a radius up
// to 1, the count is binomial.
struct Odds {
  Odds(double n, double radius) {
    const double chance = M_PI / 4 * radius * radius;
    mean = n * chance;
    deviation = std::sqrt(n * chance * (1 - chance));
  }

  // Honest darts land further off less than once in a million tries.
  [[nodiscard]] double tolerance() const { return 5 * deviation; }

  double mean, deviation;
};

// A dart is two floats, whether or not they are ever stored. Making them is work on integers.
inline Work darts_work(double n) { return {2 * n * sizeof(float), 0}; }

constexpr int kDartsInMain = 1 << 22;

// Times throw_all(hits) against the CPU, and prints the estimate of pi.
template <typename Function>
int estimate_pi(Function throw_all) {
  const DeviceBuffer<unsigned> hits(1);
  const float gpu_ms = milliseconds_on_gpu([&] { throw_all(hits); });
  const double on_gpu = hits.to_host()[0];
  double on_cpu = 0;
  const float cpu_ms = milliseconds_on_cpu([&] { on_cpu = throw_darts_cpu(1, kDartsInMain, 1); });

  std::printf("pi        %.4f on the GPU, %.4f on the CPU\n", 4 * on_gpu / kDartsInMain,
              4 * on_cpu / kDartsInMain);
  // Both counts are random, so their difference spreads wider than either.
  const bool right = std::fabs(on_gpu - on_cpu) <= M_SQRT2 * Odds(kDartsInMain, 1).tolerance();
  return print_result(right, gpu_ms, cpu_ms, darts_work(kDartsInMain));
}

// Step 2's main().
inline int run_stored_darts(decltype(make_generator)* make, decltype(throw_stored_darts)* step) {
  const DeviceBuffer<float> xy(std::size_t{2} * kDartsInMain);
  curandGenerator_t generator = make(1);
  const int status =
      estimate_pi([&](unsigned* hits) { step(generator, xy, kDartsInMain, 1, hits); });
  CURAND_CHECK(curandDestroyGenerator(generator));
  return status;
}

// Step 3's main().
inline int run_darts(decltype(throw_darts)* step) {
  return estimate_pi([&](unsigned* hits) { step(1, kDartsInMain, 1, hits); });
}
