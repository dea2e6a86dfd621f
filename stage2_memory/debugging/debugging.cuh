// Four small problems, one for each broken program. The CPU versions here are right.
// The largest size that the check gives is n = 1,000,003, or 4,099 rows.
#pragma once

#include <algorithm>
#include <vector>

#include "common/common.cuh"
#include "common/compare_with_cpu.cuh"

// Steps 2 to 4 take a row-major matrix with `rows` rows of this many floats.
constexpr int kWidth = 256;

// What the steps define, in order. The pointers are device memory.
void differences(const float* in, float* out, int n);
void mirror_rows(const float* in, float* out, int rows);
void column_sums(const float* in, float* out, int rows);
void subtract_row_max(const float* in, float* out, int rows);

// The n - 1 differences between n neighbours. n is at least 2.
inline std::vector<float> differences_cpu(const std::vector<float>& in) {
  std::vector<float> out(in.size() - 1);
  for (std::size_t i = 0; i < out.size(); ++i) out[i] = in[i + 1] - in[i];
  return out;
}

// Every row, back to front.
inline std::vector<float> mirror_rows_cpu(const std::vector<float>& in) {
  std::vector<float> out = in;
  for (auto row = out.begin(); row != out.end(); row += kWidth) std::reverse(row, row + kWidth);
  return out;
}

// The sum of each column.
inline std::vector<float> column_sums_cpu(const std::vector<float>& in) {
  std::vector<float> out(kWidth, 0);
  for (std::size_t i = 0; i < in.size(); ++i) out[i % kWidth] += in[i];
  return out;
}

// Every element, less the largest of its row.
inline std::vector<float> subtract_row_max_cpu(const std::vector<float>& in) {
  std::vector<float> out = in;
  for (auto row = out.begin(); row != out.end(); row += kWidth) {
    const float largest = *std::max_element(row, row + kWidth);
    for (int col = 0; col < kWidth; ++col) row[col] -= largest;
  }
  return out;
}

// A step's main(): gives `count` random floats to both versions. `size` is the step's n or rows.
inline int run_step(void (*step)(const float*, float*, int),
                    std::vector<float> (*on_cpu)(const std::vector<float>&), int count, int size) {
  const std::vector<float> in = random_floats(count, 1);
  const Work work = {static_cast<double>(in.size() + on_cpu(in).size()) * sizeof(float)};
  const auto on_gpu = [&](const float* from, float* to) { step(from, to, size); };
  return compare_with_cpu(in, on_cpu, on_gpu, work, 1e-4);
}
