// Attention: out = softmax(Q K^T / sqrt(kDim)) V, for each of several independent heads.
// The largest size that the check gives is 4 heads of n = 1,543.
#pragma once

#include <cuda_bf16.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <numeric>
#include <vector>

#include "common/common.cuh"
#include "stage3_optimization/harness.cuh"

using bf16 = __nv_bfloat16;

constexpr int kDim = 64;          // elements in one query, key or value
constexpr float kScale = 0.125f;  // 1 / sqrt(kDim)

// What steps 4 and 5 define. q, k, v and out are [heads][n][kDim]. Head h has only lengths[h] keys
// and values, from 1 to n, and the rest of its rows in k and v may hold anything. All n of its
// queries get an answer. The pointers are device memory, as cudaMalloc returns it.
void attention(const bf16* q, const bf16* k, const bf16* v, const int* lengths, bf16* out,
               int heads, int n);

// The same problem on the host, in floats that bf16 holds exactly.
struct AttentionInput {
  int n;
  std::vector<int> lengths;
  std::vector<float> q, k, v;
};

inline std::vector<bf16> to_bf16(const std::vector<float>& values) {
  return {values.begin(), values.end()};
}

// Queries and keys from -2 to 2, and values from -1 to 1.
inline AttentionInput random_attention(const std::vector<int>& lengths, int n) {
  const auto random = [&](int seed, float most) {
    const auto values = to_bf16(random_floats(lengths.size() * n * kDim, seed, -most, most));
    return std::vector<float>(values.begin(), values.end());
  };
  return {n, lengths, random(1, 2), random(2, 2), random(3, 1)};
}

// An output is an average of values up to 1. Rounding its weights to bf16 can move it by 2^-8, and
// so can rounding the output itself.
constexpr double kAttentionTolerance = 0x1p-7;

// The CPU baseline, on one core, for every `stride`th query. With Real = double it is the
// reference.
template <typename Real>
std::vector<Real> attention_cpu(const AttentionInput& in, int stride = 1) {
  std::vector<Real> out;
  for (std::size_t query = 0; query < in.q.size() / kDim; query += stride) {
    const std::size_t head = query / in.n;
    const float* q = &in.q[query * kDim];
    const float* k = &in.k[head * in.n * kDim];
    const float* v = &in.v[head * in.n * kDim];

    std::vector<Real> scores(in.lengths[head]);
    for (std::size_t key = 0; key < scores.size(); ++key) {
      scores[key] = std::inner_product(q, q + kDim, k + key * kDim, Real{0}) * kScale;
    }
    const Real top = *std::max_element(scores.begin(), scores.end());
    Real sum = 0;
    std::array<Real, kDim> blend{};
    for (std::size_t key = 0; key < scores.size(); ++key) {
      const Real weight = std::exp(scores[key] - top);
      sum += weight;
      for (int d = 0; d < kDim; ++d) blend[d] += weight * v[key * kDim + d];
    }
    for (const Real element : blend) out.push_back(element / sum);
  }
  return out;
}

// With every length n. A pair of query and key takes kDim multiply-adds for its score, and kDim
// more for its share of the output.
inline Work attention_work(double heads, double n) {
  return {4 * heads * n * kDim * sizeof(bf16), 4 * heads * n * n * kDim};
}

// The steps' main().
inline int run_attention(int heads = 8, int n = 512) {
  const AttentionInput in = random_attention(std::vector<int>(heads, n), n);
  std::vector<float> want;
  const float cpu_ms = milliseconds_on_cpu([&] { want = attention_cpu<float>(in); });

  const DeviceBuffer<bf16> q(to_bf16(in.q));
  const DeviceBuffer<bf16> k(to_bf16(in.k));
  const DeviceBuffer<bf16> v(to_bf16(in.v));
  const DeviceBuffer<int> lengths(in.lengths);
  const DeviceBuffer<bf16> out(want.size());
  const float gpu_ms = milliseconds_on_gpu([&] { attention(q, k, v, lengths, out, heads, n); });
  return print_result(all_close(out.to_host(), want, kAttentionTolerance), gpu_ms, cpu_ms,
                      attention_work(heads, n));
}
