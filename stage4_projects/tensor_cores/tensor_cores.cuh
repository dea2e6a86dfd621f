// Matrix multiplication on tensor cores: C = A B, where A is m x k, B is k x n and C is m x n, all
// row-major. A and B come in a short format. The sums, and C, are floats.
// The largest size that the check gives is m = 1,040, n = 1,552 and k = 528, or m = 2,320 and n =
// 4,112 with a short k.
#pragma once

#include <cuda_bf16.h>
#include <cuda_fp16.h>

#include <cmath>
#include <cstdio>
#include <cstdlib>
#include <vector>

#include "stage2_memory/matmul/matmul.cuh"
#include "stage3_optimization/harness.cuh"

using fp16 = __half;
using bf16 = __nv_bfloat16;

// What the steps define: the first two one for each format, and the others bf16 alone. The pointers
// are device memory, as cudaMalloc returns it, and m, n and k are multiples of 16.
void gemm(const bf16* a, const bf16* b, float* c, int m, int n, int k);
void gemm(const fp16* a, const fp16* b, float* c, int m, int n, int k);
void gemm(const float* a, const float* b, float* c, int m, int n, int k);  // multiplies in tf32

template <typename T>
inline constexpr const char* kFormatName = "tf32";
template <>
inline constexpr const char* kFormatName<fp16> = "fp16";
template <>
inline constexpr const char* kFormatName<bf16> = "bf16";

// The gap between 1 and the next number of the format.
template <typename T>
inline constexpr double kEpsilon = 0x1p-10;
template <>
inline constexpr double kEpsilon<bf16> = 0x1p-7;

// Rounding random_floats() to the nearest number of a format costs their product a relative error
// of 0.27 epsilon. Cutting the spare bits off costs more than twice that.
template <typename T>
inline constexpr double kMostError = 0.4 * kEpsilon<T>;

inline void require_whole_fragments(int m, int n, int k) {
  if (m % 16 == 0 && n % 16 == 0 && k % 16 == 0) return;
  std::fprintf(stderr, "gemm: m = %d, n = %d and k = %d must all be multiples of 16\n", m, n, k);
  std::exit(EXIT_FAILURE);
}

// Each value as a To, rounded to the nearest.
template <typename To, typename From>
std::vector<To> converted(const std::vector<From>& values) {
  return {values.begin(), values.end()};
}

// The length of got - want over the length of want, as if both were one long vector.
template <typename U>
double relative_error(const std::vector<float>& got, const std::vector<U>& want) {
  double error = 0;
  double size = 0;
  for (std::size_t i = 0; i < want.size(); ++i) {
    const double wanted = want[i];
    error += (got[i] - wanted) * (got[i] - wanted);
    size += wanted * wanted;
  }
  return std::sqrt(error / size);
}

// Each of the m n outputs takes k multiplications and k additions.
template <typename T>
Work gemm_work(double m, double n, double k) {
  return {(m * k + k * n) * sizeof(T) + m * n * sizeof(float), 2 * m * n * k};
}

// A step's main(): multiplies the same two matrices of floats in each of the formats, and compares
// with the CPU's product in fp32.
template <typename... Formats>
int run_gemm() {
  constexpr int kSize = 512;
  constexpr std::size_t kCount = std::size_t{kSize} * kSize;
  const std::vector<float> a = random_floats(kCount, 1);
  const std::vector<float> b = random_floats(kCount, 2);
  std::vector<float> want;
  const float cpu_ms = milliseconds_on_cpu(
      [&] { want = matmul_cpu<float>(a.data(), b.data(), kSize, kSize, kSize); });

  int status = EXIT_SUCCESS;
  const auto run_in = [&](auto format) {
    using T = decltype(format);
    const DeviceBuffer<T> device_a(converted<T>(a));
    const DeviceBuffer<T> device_b(converted<T>(b));
    const DeviceBuffer<float> device_c(kCount);
    const float gpu_ms =
        milliseconds_on_gpu([&] { gemm(device_a, device_b, device_c, kSize, kSize, kSize); });
    const double error = relative_error(device_c.to_host(), want);
    std::printf("\n%s      relative error %.1e\n", kFormatName<T>, error);
    status |=
        print_result(error < kMostError<T>, gpu_ms, cpu_ms, gemm_work<T>(kSize, kSize, kSize));
  };
  (run_in(Formats{}), ...);
  return status;
}
