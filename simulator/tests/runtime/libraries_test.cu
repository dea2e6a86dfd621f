// cuBLAS and cuRAND. The inputs are small integers, so every order of summation is exact.
#include <cublas_v2.h>
#include <curand.h>

#include "support.cuh"

namespace {

using Floats = std::vector<float>;

constexpr cublasOperation_t N = CUBLAS_OP_N, T = CUBLAS_OP_T;
const float kZero = 0, kOne = 1, kTwo = 2;

struct Blas : Clean {
  Blas() { OK(cublasCreate(&handle)); }
  ~Blas() { cublasDestroy(handle); }
  cublasHandle_t handle;
};

template <class Real = float>
std::vector<Real> pattern(size_t size, int seed) {
  std::vector<Real> values;
  for (size_t i = 0; i < size; ++i) values.push_back(float((i * i + seed * i + seed) % 7) - 3);
  return values;
}

}  // namespace

TEST_CASE_FIXTURE(Blas, "gemm, with every transposition and padded columns") {
  constexpr int m = 5, n = 3, k = 4, ld = 7;
  const Floats a = pattern(ld * ld, 1), b = pattern(ld * ld, 2), c = pattern(ld * n, 3);
  for (const auto op_a : {N, T}) {
    for (const auto op_b : {N, T}) {
      Floats want = c;
      for (int i = 0; i < m * n * k; ++i) {
        const int row = i % m, col = i / m % n, p = i / m / n;
        want[row + col * ld] += 2 * a[op_a == N ? row + p * ld : p + row * ld] *
                                b[op_b == N ? p + col * ld : col + p * ld];
      }
      Array<float> da(a), db(b), dc(c);
      OK(cublasSgemm(handle, op_a, op_b, m, n, k, &kTwo, da, ld, db, ld, &kOne, dc, ld));
      CHECK(dc.values() == want);
    }
  }
}

TEST_CASE_FIXTURE(Blas, "gemm in other types and in batches") {
  const Floats a = {1, 2, 3, 4, 0, 1, 1, 0}, want = {7, 10, 15, 22, 1, 0, 0, 1};
  Array<float> da(a), out(Floats(8, NAN));
  OK(cublasSgemmStridedBatched(handle, N, N, 2, 2, 2, &kOne, da, 2, 4, da, 2, 4, &kZero, out, 2, 4,
                               2));
  CHECK(out.values() == want);

  Array<float*> inputs({da + 4, da + 0}), outputs({out + 0, out + 4});
  OK(cublasSgemmBatched(handle, N, N, 2, 2, 2, &kOne, inputs, 2, inputs, 2, &kZero, outputs, 2, 2));
  CHECK(out.values() == Floats{1, 0, 0, 1, 7, 10, 15, 22});

  Array<__half> halves(std::vector<__half>(a.begin(), a.end())), half_out(4);
  Array<__nv_bfloat16> brains(std::vector<__nv_bfloat16>(a.begin(), a.end()));
  OK(cublasGemmEx(handle, N, N, 2, 2, 2, &kOne, halves, CUDA_R_16F, 2, halves, CUDA_R_16F, 2,
                  &kZero, out, CUDA_R_32F, 2, CUBLAS_COMPUTE_32F, CUBLAS_GEMM_DEFAULT));
  OK(cublasGemmEx(handle, N, N, 2, 2, 2, &kOne, brains + 4, CUDA_R_16BF, 2, brains + 4, CUDA_R_16BF,
                  2, &kZero, out + 4, CUDA_R_32F, 2, CUBLAS_COMPUTE_32F, CUBLAS_GEMM_DEFAULT));
  CHECK(out.values() == want);
  const __half one = 1.f, zero = 0.f;
  OK(cublasHgemm(handle, N, N, 2, 2, 2, &one, halves, 2, halves, 2, &zero, half_out, 2));
  CHECK(float(half_out.values()[3]) == 22);

  Array<double> doubles({1, 2, 3, 4}), double_out(4);
  const double alpha = -1, beta = 0;
  OK(cublasDgemm(handle, T, N, 2, 2, 2, &alpha, doubles, 2, doubles, 2, &beta, double_out, 2));
  CHECK(double_out.values() == std::vector<double>{-5, -11, -11, -25});
}

TEST_CASE_FIXTURE(Blas, "gemv, ger and geam") {
  Array<float> a({1, 2, 3, 4, 5, 6}), x({1, 0, -1}), y({1, 1, 1}), out(6);
  OK(cublasSgemv(handle, N, 2, 3, &kOne, a, 2, x, 1, &kTwo, y, 2));
  CHECK(y.values() == Floats{-2, 1, -2});
  OK(cublasSgemv(handle, T, 2, 3, &kOne, a, 2, x, -1, &kZero, y, 1));
  CHECK(y.values() == Floats{2, 4, 6});
  OK(cublasSgeam(handle, T, N, 3, 2, &kOne, a, 2, &kZero, nullptr, 3, out, 3));
  CHECK(out.values() == Floats{1, 3, 5, 2, 4, 6});
  OK(cublasSger(handle, 3, 2, &kTwo, x, 1, y, 1, out, 3));
  CHECK(out.values() == Floats{5, 3, 1, 10, 4, -2});
}

TEST_CASE_FIXTURE(Blas, "vectors") {
  Array<float> x({3, -4, 0, 4}), y(4);
  float result = 0;
  int index = 0;
  OK(cublasScopy(handle, 4, x, 1, y, -1));
  OK(cublasSaxpy(handle, 2, &kTwo, x, 1, y, 2));
  OK(cublasSscal(handle, 1, &kTwo, y + 3, 1));
  CHECK(y.values() == Floats{10, 0, -12, 6});
  OK(cublasSdot(handle, 4, x, 1, y, 1, &result));
  CHECK(result == 54);
  OK(cublasSnrm2(handle, 2, x, 1, &result));
  CHECK(result == doctest::Approx(5));
  OK(cublasSasum(handle, 4, x, 1, &result));
  CHECK(result == 11);
  OK(cublasIsamax(handle, 4, x, 1, &index));
  CHECK(index == 2);
  OK(cublasIsamin(handle, 4, x, 1, &index));
  CHECK(index == 3);
  OK(cublasSasum(handle, 0, x, 1, &result));
  CHECK(result == 0);
  OK(cublasSswap(handle, 2, x, 1, y, 1));
  CHECK(x.values() == Floats{10, 0, 0, 4});

  const Floats host = {1, 2, 3, 4};
  Floats back(4);
  OK(cublasSetVector(2, sizeof(float), host.data(), 2, x, 1));
  OK(cublasGetMatrix(1, 2, sizeof(float), x, 1, back.data(), 3));
  CHECK(back == Floats{1, 0, 0, 3});
}

TEST_CASE_FIXTURE(Blas, "scalars on the device are read in stream order") {
  Stream stream(cudaStreamNonBlocking);
  Array<float> x({1, 2}), scalar(1);
  OK(cublasSetStream(handle, stream));
  OK(cublasSetPointerMode(handle, CUBLAS_POINTER_MODE_DEVICE));
  OK(cublasSdot(handle, 2, x, 1, x, 1, scalar));
  OK(cublasSscal(handle, 2, scalar, x, 1));
  OK(cudaStreamSynchronize(stream));
  CHECK(x.values() == Floats{5, 10});
}

TEST_CASE_FIXTURE(Blas, "cuBLAS errors") {
  Array<float> a(16), c(16);
  const auto kBad = CUBLAS_STATUS_INVALID_VALUE;
  REFUSED(kBad, "api-error", cublasSgemm(handle, N, N, 4, 2, 2, &kOne, a, 2, a, 2, &kZero, c, 4));
  REFUSED(kBad, "api-error", cublasSgemm(handle, N, T, 2, 4, 2, &kOne, a, 2, a, 2, &kZero, c, 2));
  REFUSED(kBad, "api-error", cublasSgemm(handle, N, N, -1, 2, 2, &kOne, a, 2, a, 2, &kZero, c, 2));
  REFUSED(CUBLAS_STATUS_NOT_INITIALIZED, "api-error", cublasSscal(nullptr, 2, &kOne, a, 1));
  OK(cublasSgemm(handle, N, N, 0, 2, 2, &kOne, nullptr, 1, nullptr, 2, &kZero, nullptr, 1));
  CHECK(std::string(cublasGetStatusName(kBad)) == "CUBLAS_STATUS_INVALID_VALUE");
}

CASE("cuRAND gives the numbers of its generators on the host") {
  for (const auto type : {CURAND_RNG_PSEUDO_DEFAULT, CURAND_RNG_PSEUDO_PHILOX4_32_10}) {
    curandGenerator_t device, host;
    OK(curandCreateGenerator(&device, type));
    OK(curandCreateGeneratorHost(&host, type));
    for (const auto generator : {device, host})
      OK(curandSetPseudoRandomGeneratorSeed(generator, 1234));
    Array<float> out(1000);
    Floats want(1000);
    for (int round = 0; round < 2; ++round) {
      OK(curandGenerateUniform(device, out, 1000));
      OK(curandGenerateUniform(host, want.data(), 1000));
      CHECK(out.values() == want);
    }
    OK(curandGenerateNormal(device, out, 1000, 1, 2));
    OK(curandGenerateNormal(host, want.data(), 1000, 1, 2));
    CHECK(out.values()[999] == doctest::Approx(want[999]).epsilon(1e-3));
    if (type == CURAND_RNG_PSEUDO_PHILOX4_32_10) {
      OK(curandGenerateNormal(device, out, 999, 0, 1));
    } else {
      REFUSED(CURAND_STATUS_LENGTH_NOT_MULTIPLE, "api-error",
              curandGenerateNormal(device, out, 999, 0, 1));
    }
    for (const auto generator : {device, host}) OK(curandDestroyGenerator(generator));
  }
}

TEST_SUITE("simulator") {
  TEST_CASE_FIXTURE(Blas, "library calls see the memory checks") {
    Array<float> a(16), c(16);
    Floats host(16);
    const auto kFailed = CUBLAS_STATUS_EXECUTION_FAILED;
    REFUSED(kFailed, "out-of-bounds",
            cublasSgemm(handle, N, N, 4, 4, 4, &kOne, a, 5, a, 4, &kZero, c, 4));
    REFUSED(kFailed, "invalid-pointer", cublasSscal(handle, 4, &kOne, host.data(), 1));
    REFUSED(kFailed, "invalid-pointer", cublasSscal(handle, 4, a, c, 1));
    REFUSED(CUBLAS_STATUS_NOT_SUPPORTED, "unsupported",
            cublasCscal(handle, 1, nullptr, nullptr, 1));
    REFUSED(0, "misuse", cublasSgemv(handle, N, 2, 2, &kOne, a, 2, a, 0, &kZero, c, 1));
    float* fresh = nullptr;
    OK(cudaMalloc(&fresh, 64));
    REFUSED(0, "uninitialized",
            cublasSgemm(handle, N, N, 4, 4, 4, &kOne, a, 4, a, 4, &kOne, fresh, 4));
    OK(cudaFree(fresh));
    Stream apart(cudaStreamNonBlocking);
    expect("missing-sync", [&] {
      OK(cudaMemsetAsync(a, 0, 64, apart));
      OK(HERE(cublasScopy(handle, 16, a, 1, c, 1)));
    });
    const auto run = record([&] { OK(cublasScopy(handle, 16, a, 1, c, 1)); });
    CHECK(run.api_calls.at(0).name == "cublasScopy");
    CHECK(run.operations.at(0).name == "cublasScopy");
  }

  TEST_CASE_FIXTURE(Blas, "a product's results lie apart from its factors and from each other") {
    Array<float> a(16), c(16);
    REFUSED(0, "race", cublasSgemm(handle, N, N, 2, 2, 2, &kOne, a, 2, c + 3, 2, &kZero, c, 2));
    REFUSED(0, "race",
            cublasSgemmStridedBatched(handle, N, N, 2, 2, 2, &kOne, a, 2, 4, a, 2, 4, &kZero, c, 2,
                                      3, 2));
    // Blocks of one matrix, and results that interleave.
    OK(cublasSgemm(handle, N, N, 2, 2, 2, &kOne, c, 4, c + 8, 4, &kOne, c + 2, 4));
    OK(cublasSgemmStridedBatched(handle, N, N, 2, 2, 2, &kOne, a, 2, 0, a, 2, 4, &kZero, c, 4, 2,
                                 2));
  }

  TEST_CASE_FIXTURE(Blas, "a handle belongs to its device") {
    OK(cudaSetDevice(1));
    {
      Array<float> x(4);
      REFUSED(CUBLAS_STATUS_EXECUTION_FAILED, "api-error", cublasSscal(handle, 4, &kOne, x, 1));
    }
    OK(cudaSetDevice(0));
  }

  CASE("cuRAND's output is checked") {
    curandGenerator_t generator;
    OK(curandCreateGenerator(&generator, CURAND_RNG_PSEUDO_DEFAULT));
    Array<float> out(16);
    REFUSED(CURAND_STATUS_LAUNCH_FAILURE, "out-of-bounds",
            curandGenerateUniform(generator, out, 64));
    OK(curandDestroyGenerator(generator));
  }
}
