// Times each access step beside the kernel that it starts from, and the addition beside CUB.
#ifndef WARPWISE_SIMULATED
#include <cub/version.cuh>
#endif
#if CUB_VERSION >= 200800  // older toolkits lack DeviceTransform
#include <cub/device/device_transform.cuh>
#endif

#include "common/bench/bench.h"
#include "stage3_optimization/access/access.cuh"

namespace warpwise {
namespace {

constexpr int kBlock = 256;

__global__ void thread_for_each_row(const float* in, float* sums, int rows, int cols) {
  const int row = blockIdx.x * kBlock + threadIdx.x;
  if (row >= rows) return;
  float sum = 0.0f;
  for (int col = 0; col < cols; ++col) sum += in[row * cols + col];
  sums[row] = sum;
}

__global__ void array_of_structs(const float* particles, float* out, int n, int axis, float time) {
  const int i = blockIdx.x * kBlock + threadIdx.x;
  if (i >= n) return;
  const float* particle = particles + i * kFields;
  out[i] = particle[kPosition + axis] + time * particle[kVelocity + axis];
}

__global__ void narrow_add(const float* a, const float* b, float* c, int n) {
  const int i = blockIdx.x * kBlock + threadIdx.x;
  if (i < n) c[i] = a[i] + b[i];
}

// So many rows that a thread for each fills the GPU too, and only the pattern differs.
void time_row_sums(Bench& bench) {
  const int rows = 1 << 18, cols = 1 << 10;
  if (!bench.begin_case("rows", row_sums_work(rows, cols))) return;
  const int part = bench.host_part(rows, cols);
  const Input<float> in("in", random_integers<float>(part * cols, 1, -9, 9), rows * cols);
  Output<float> sums("sums", rows);
  std::vector<double> want;
  bench.cpu([&] { want = row_sums_cpu(in.host(), part, cols); });
  bench.verify([&] { sums.poison(); }, [&] { return compare(sums, want); });
  bench.peer("a thread for each row",
             [&] { thread_for_each_row<<<rows / kBlock, kBlock>>>(in, sums, rows, cols); });
  bench.steps(STEP_FUNCTION(row_sums), [&](auto* step) { step(in, sums, rows, cols); });
}

void time_predict(Bench& bench) {
  const int n = 1 << 25, axis = 2;
  const float time = 0.5f;
  if (!bench.begin_case("particles", predict_work(n))) return;
  const int part = bench.host_part(n, kFields);
  const Input<float> particles("particles", random_floats(part * kFields, 1), n * kFields);
  const DeviceArray<float> table("table", table_floats(n));
  Output<float> out("out", n);
  std::vector<float> want(part);
  bench.cpu([&] { want = predict_cpu(particles.host(), axis, time, std::move(want)); });
  bench.verify([&] { out.poison(); }, [&] { return compare(out, want, 1e-6); });
  bench.peer("an array of structs",
             [&] { array_of_structs<<<n / kBlock, kBlock>>>(particles, out, n, axis, time); });
  bench.prepare_steps(STEP_FUNCTION(make_table), [&](auto* step) { step(particles, table, n); });
  bench.steps(STEP_FUNCTION(predict), [&](auto* step) { step(table, out, n, axis, time); });
}

void time_add(Bench& bench) {
  const int n = 1 << 28;
  if (!bench.begin_case("2^28", add_work(n))) return;
  const int part = bench.host_part(n);
  const Input<float> a("a", random_floats(part, 1), n), b("b", random_floats(part, 2), n);
  Output<float> c("c", n);
  std::vector<float> want(part);
  bench.cpu([&] { want = add_cpu(a.host(), b.host(), std::move(want)); });
  bench.verify([&] { c.poison(); }, [&] { return compare(c, want); });
  bench.peer("4-byte loads", [&] { narrow_add<<<n / kBlock, kBlock>>>(a, b, c, n); });
#if CUB_VERSION >= 200800
  bench.peer("CUB", [&] {
    CUDA_CHECK(cub::DeviceTransform::Transform(cuda::std::make_tuple(a.data(), b.data()), c.data(),
                                               n, cuda::std::plus<float>{}));
  });
#endif
  bench.steps(STEP_FUNCTION(add), [&](auto* step) { step(a, b, c, n); });
}

}  // namespace

void benchmark(Bench& bench) {
  time_row_sums(bench);
  time_predict(bench);
  time_add(bench);
}

}  // namespace warpwise
