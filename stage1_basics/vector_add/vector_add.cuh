// Vector add: c[i] = a[i] + b[i], for n floats.
// The largest size that the check gives is n = 2^24 + 3.
#pragma once

#include <vector>

#include "common/compare_with_cpu.cuh"

// Each step defines both. The first takes device memory. The second takes host memory, and returns
// the kernel's time in milliseconds.
void launch_vector_add(const float* a, const float* b, float* c, int n);
float vector_add(const float* a, const float* b, float* c, int n);

inline void vector_add_cpu(const float* a, const float* b, float* c, int n) {
  for (int i = 0; i < n; ++i) c[i] = a[i] + b[i];
}

// Each element takes two loads, one addition and one store.
inline Work vector_add_work(double n) { return {3 * n * sizeof(float), n}; }

inline int run_vector_add(decltype(vector_add)* add) {
  constexpr int kSize = 1 << 20;
  const std::vector<float> a = random_floats(kSize, 1);
  const std::vector<float> b = random_floats(kSize, 2);
  return compare_with_cpu<float>(
      kSize, [&](float* c) { return add(a.data(), b.data(), c, kSize); },
      [&](float* c) { vector_add_cpu(a.data(), b.data(), c, kSize); }, 0, vector_add_work(kSize));
}
