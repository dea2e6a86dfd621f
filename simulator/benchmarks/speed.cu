// How fast the simulator is, and how much memory it takes, with every check and with none.
//
//   ./course run simulator/benchmarks/speed.cu --sim -- -O2
//
// Times are the least of several runs, and say nothing about a GPU. CPU time is that of all cores
// together; the wall clock means something only while they are free.
#include <sys/resource.h>

#include <algorithm>
#include <chrono>
#include <cstdio>
#include <cstdlib>
#include <ctime>
#include <vector>

#include "../include/warpsim/warpsim.h"

constexpr int kTile = 16;
constexpr int kSide = 256;

// The last argument differs each time, or the simulator would skip the launch as a repeat.
__global__ void naive(const float* a, const float* b, float* c, int k, int n, int /*serial*/) {
  const int row = blockIdx.y * kTile + threadIdx.y, col = blockIdx.x * kTile + threadIdx.x;
  float sum = 0;
  for (int i = 0; i < k; ++i) sum += a[row * k + i] * b[i * n + col];
  c[row * n + col] = sum;
}

__global__ void tiled(const float* a, const float* b, float* c, int k, int n, int /*serial*/) {
  __shared__ float tile_a[kTile][kTile], tile_b[kTile][kTile];
  const int x = threadIdx.x, y = threadIdx.y;
  const int row = blockIdx.y * kTile + y, col = blockIdx.x * kTile + x;
  float sum = 0;
  for (int start = 0; start < k; start += kTile) {
    tile_a[y][x] = a[row * k + start + x];
    tile_b[y][x] = b[(start + y) * n + col];
    __syncthreads();
    for (int i = 0; i < kTile; ++i) sum += tile_a[y][i] * tile_b[i][x];
    __syncthreads();
  }
  c[row * n + col] = sum;
}

// The race check's worst case: every word is both read and written.
__global__ void increment(float* data) { data[blockIdx.x * blockDim.x + threadIdx.x] += 1; }

__attribute__((noinline)) void on_cpu(const float* a, const float* b, float* c, int n) {
  for (int row = 0; row < n; ++row) {
    for (int col = 0; col < n; ++col) {
      float sum = 0;
      for (int i = 0; i < n; ++i) sum += a[row * n + i] * b[i * n + col];
      c[row * n + col] = sum;
    }
  }
}

struct Milliseconds {
  double cpu = 1e30, wall = 1e30;
};

template <class Work>
Milliseconds least_time(int runs, Work work) {
  Milliseconds least;
  for (int run = 0; run < runs; ++run) {
    const auto start = std::chrono::steady_clock::now();
    const std::clock_t cpu_start = std::clock();
    work();
    if (cudaDeviceSynchronize() != cudaSuccess) std::exit(EXIT_FAILURE);
    const std::chrono::duration<double, std::milli> wall = std::chrono::steady_clock::now() - start;
    least.cpu = std::min(least.cpu, 1e3 * (std::clock() - cpu_start) / CLOCKS_PER_SEC);
    least.wall = std::min(least.wall, wall.count());
  }
  return least;
}

float* to_device(const std::vector<float>& values) {
  float* copy = nullptr;
  cudaMalloc(&copy, values.size() * sizeof(float));
  cudaMemcpy(copy, values.data(), values.size() * sizeof(float), cudaMemcpyHostToDevice);
  return copy;
}

void measure_matmul() {
  std::vector<float> input(10 * kSide * kSide), want(kSide * kSide), got(want.size());
  for (std::size_t i = 0; i < input.size(); ++i) input[i] = i * 7 % 11;
  const volatile int side = kSide;
  const double loop =
      least_time(9, [&] { on_cpu(input.data(), input.data(), want.data(), side); }).cpu;
  std::printf("%d^3 matmul, plain loop: %.1f ms\n", kSide, loop);

  static int serial = 0;
  float* in = to_device(input);
  float* out = to_device(input);
  for (const auto kernel : {naive, tiled}) {
    const auto time = [&](int launches, int rows) {
      const dim3 grid(kSide / kTile, rows / kTile), block(kTile, kTile);
      return least_time(3, [&] {
        for (int i = 0; i < launches; ++i)
          kernel<<<grid, block>>>(in, in, out, kSide, kSide, ++serial);
      });
    };
    // Both sizes are timed over equally long spells, since the least of short ones is luckier.
    const Milliseconds ten = time(10, kSide);
    cudaMemcpy(got.data(), out, got.size() * sizeof(float), cudaMemcpyDeviceToHost);
    if (got != want) std::exit(EXIT_FAILURE);
    std::printf(
        "%s: %.1f ms of CPU time, %.1f times the loop (%.1f by the wall clock); "
        "ten times the rows take %.1f times as long\n",
        kernel == naive ? "naive" : "tiled", ten.cpu / 10, ten.cpu / 10 / loop,
        ten.wall / 10 / loop, 10 * time(1, 10 * kSide).cpu / ten.cpu);
  }
  cudaFree(in);
  cudaFree(out);
}

void measure_memory() {
  constexpr std::size_t kMegabytes = 256, kFloats = (kMegabytes << 20) / sizeof(float);
  float* data = nullptr;
  cudaMalloc(&data, kFloats * sizeof(float));
  cudaMemset(data, 0, kFloats * sizeof(float));
  const double ms = least_time(1, [&] { increment<<<kFloats / 256, 256>>>(data); }).cpu;
  cudaFree(data);
  rusage usage{};
  getrusage(RUSAGE_SELF, &usage);
  std::printf("%zu MB updated in place: %.0f ms, and a peak of %.1f times that memory\n",
              kMegabytes, ms, usage.ru_maxrss / 1024.0 / kMegabytes);
}

int main() {
  warpsim::Simulator* simulator = warpsim::simulator();
  if (simulator == nullptr) return EXIT_FAILURE;
  // The peak of memory only grows, so the run that needs less comes first.
  for (const bool checks : {false, true}) {
    std::puts(checks ? "With every check" : "With no checks");
    simulator->set_checks(checks);
    measure_matmul();
    measure_memory();
  }
}
