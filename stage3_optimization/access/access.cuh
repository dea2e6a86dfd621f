// Memory access patterns: three small problems in which moving the data is all the work.
// Every pointer that a step is given is device memory, as cudaMalloc returns it.
// The largest size that the check gives is 4,099 x 2,053 in step 1, n = 2,000,003 in step 2 and n =
// 16,777,259 in step 3.
#pragma once

#include <cstddef>
#include <utility>
#include <vector>

#include "stage3_optimization/harness.cuh"

// Step 1: sums[r] is the sum of row r of a row-major matrix.
void row_sums(const float* in, float* sums, int rows, int cols);

inline std::vector<double> row_sums_cpu(const std::vector<float>& in, int rows, int cols) {
  std::vector<double> sums(rows);
  std::size_t i = 0;
  for (double& sum : sums) {
    for (int col = 0; col < cols; ++col) sum += in[i++];
  }
  return sums;
}

inline Work row_sums_work(double rows, double cols) {
  return {(rows * cols + rows) * sizeof(float), rows * cols};
}

inline int run_row_sums(decltype(row_sums)* step) {
  constexpr int kRows = 1024, kCols = 2048;
  const std::vector<float> in = random_floats(std::size_t{kRows} * kCols, 1);
  const DeviceBuffer<float> device_in(in), sums(kRows);
  const float gpu_ms = milliseconds_on_gpu([&] { step(device_in, sums, kRows, kCols); });
  std::vector<double> want;
  const float cpu_ms = milliseconds_on_cpu([&] { want = row_sums_cpu(in, kRows, kCols); });
  const bool right = all_close(sums.to_host(), want, 1e-2);
  return print_result(right, gpu_ms, cpu_ms, row_sums_work(kRows, kCols));
}

// Step 2: a particle is 8 floats: x, y and z, the velocity along each, the mass and the charge.
constexpr int kFields = 8;
constexpr int kPosition = 0, kVelocity = 3;  // add the axis (0, 1 or 2) to get the field

// `particles` holds one particle after another. This copies them to `table`, in any layout that
// fits in table_floats(n). It runs once, and is not timed.
void make_table(const float* particles, float* table, int n);

// out[i] is where particle i will be along `axis`, after `time`.
void predict(const float* table, float* out, int n, int axis, float time);

// With room for layouts that round n up.
constexpr std::size_t table_floats(std::size_t n) { return kFields * (n + 1024); }

// Whoever times a baseline hands in its output, so that allocating that is not counted.
inline std::vector<float> predict_cpu(const std::vector<float>& particles, int axis, float time,
                                      std::vector<float> out = {}) {
  out.resize(particles.size() / kFields);
  for (std::size_t i = 0; i < out.size(); ++i) {
    const float* particle = &particles[i * kFields];
    out[i] = particle[kPosition + axis] + time * particle[kVelocity + axis];
  }
  return out;
}

// Two floats in and one out, for each particle.
inline Work predict_work(double n) { return {3 * n * sizeof(float), 2 * n}; }

inline int run_predict(decltype(make_table)* prepare, decltype(predict)* step) {
  constexpr int kSize = 1 << 19;
  const std::vector<float> particles = random_floats(std::size_t{kSize} * kFields, 1);
  const DeviceBuffer<float> device_particles(particles), table(table_floats(kSize)), out(kSize);
  prepare(device_particles, table, kSize);
  const float gpu_ms = milliseconds_on_gpu([&] { step(table, out, kSize, 2, 0.5f); });
  std::vector<float> want(kSize);
  const float cpu_ms =
      milliseconds_on_cpu([&] { want = predict_cpu(particles, 2, 0.5f, std::move(want)); });
  return print_result(all_close(out.to_host(), want, 1e-6), gpu_ms, cpu_ms, predict_work(kSize));
}

// Step 3: c[i] = a[i] + b[i].
void add(const float* a, const float* b, float* c, int n);

inline std::vector<float> add_cpu(const std::vector<float>& a, const std::vector<float>& b,
                                  std::vector<float> c = {}) {
  c.resize(a.size());
  for (std::size_t i = 0; i < c.size(); ++i) c[i] = a[i] + b[i];
  return c;
}

inline Work add_work(double n) { return {3 * n * sizeof(float), n}; }

inline int run_add(decltype(add)* step) {
  constexpr int kSize = 1 << 22;
  const std::vector<float> a = random_floats(kSize, 1), b = random_floats(kSize, 2);
  const DeviceBuffer<float> device_a(a), device_b(b), c(kSize);
  const float gpu_ms = milliseconds_on_gpu([&] { step(device_a, device_b, c, kSize); });
  std::vector<float> want(kSize);
  const float cpu_ms = milliseconds_on_cpu([&] { want = add_cpu(a, b, std::move(want)); });
  return print_result(c.to_host() == want, gpu_ms, cpu_ms, add_work(kSize));
}
