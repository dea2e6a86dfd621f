// Allocations, copies and launches: their results and their errors.
#include <numeric>

#include "support.cuh"

__device__ int counts[4] = {1, 2, 3, 4};
__constant__ int factor;

static __global__ void scale_counts() { counts[threadIdx.x] *= factor; }
static __global__ void __launch_bounds__(64) bounded() {}
static __global__ void store(int* to) { *to = 1; }
static __global__ void try_malloc(size_t bytes, int* worked) {
  void* volatile block = malloc(bytes);
  *worked = block != nullptr;
  free(block);
}
static __global__ void with_shared(int* out) {
  __shared__ int tile[256];
  extern __shared__ int rest[];
  tile[threadIdx.x] = rest[threadIdx.x] = threadIdx.x;
  __syncthreads();
  out[threadIdx.x] = tile[kN - 1 - threadIdx.x] + rest[threadIdx.x];
}

constexpr cudaError_t kBadShape =
    CUDART_VERSION < 13000 ? cudaErrorInvalidConfiguration : cudaErrorInvalidValue;

CASE("empty requests succeed") {
  void* pointer = &pointer;
  OK(cudaMalloc(&pointer, 0));
  CHECK(pointer == nullptr);
  OK(cudaFree(nullptr));
  OK(cudaFreeHost(nullptr));
  OK(cudaMemcpy(nullptr, nullptr, 0, cudaMemcpyHostToDevice));
  OK(cudaMemset(nullptr, 0, 0));
}

CASE("allocation errors") {
  void* pointer = nullptr;
  REFUSED(cudaErrorMemoryAllocation, "api-error", cudaMalloc(&pointer, size_t{1} << 50));
  REFUSED(cudaErrorInvalidValue, "api-error", cudaMalloc(nullptr, 4));
  int on_stack = 0;
  Array device(kN), pinned(kN, Space::kPinned);
  REFUSED(cudaErrorInvalidValue, "invalid-pointer", cudaFree(&on_stack));
  REFUSED(cudaErrorInvalidValue, "invalid-pointer", cudaFree(device + 1));
  REFUSED(cudaErrorInvalidValue, "invalid-pointer", cudaFree(pinned));
  REFUSED(cudaErrorInvalidValue, "invalid-pointer", cudaFreeHost(device));
  REFUSED(cudaErrorHostMemoryNotRegistered, "invalid-pointer", cudaHostUnregister(&on_stack));
  OK(cudaMalloc(&pointer, 4));
  OK(cudaFree(pointer));
  REFUSED(cudaErrorInvalidValue, "invalid-pointer", cudaFree(pointer));
}

CASE("a kernel's heap has the size of its limit") {
  Array worked(1);
  OK(cudaDeviceSetLimit(cudaLimitMallocHeapSize, 32 << 20));
  for (const size_t megabytes : {12, 12, 12, 64}) {
    try_malloc<<<1, 1>>>(megabytes << 20, worked);
    CHECK(worked.all(megabytes < 32));
  }
}

CASE("the last error stays until it is fetched") {
  record([] {
    CHECK(cudaSetDevice(99) == cudaErrorInvalidDevice);
    OK(cudaDeviceSynchronize());
    CHECK(cudaPeekAtLastError() == cudaErrorInvalidDevice);
    std::thread([] { CHECK(cudaPeekAtLastError() == cudaSuccess); }).join();
    CHECK(cudaGetLastError() == cudaErrorInvalidDevice);
    CHECK(cudaGetLastError() == cudaSuccess);
  });
  CHECK(std::string(cudaGetErrorName(cudaErrorInvalidValue)) == "cudaErrorInvalidValue");
  CHECK(std::string(cudaGetErrorString(cudaErrorInvalidValue)) == "invalid argument");
}

CASE("copy errors") {
  Array device(kN), other(kN);
  Ints host(4 * kN), host2(kN);
  const auto kBad = cudaErrorInvalidValue;
  REFUSED(kBad, "invalid-copy",
          cudaMemcpy(host.data(), device, kBytes + 1, cudaMemcpyDeviceToHost));
  REFUSED(kBad, "invalid-copy",
          cudaMemcpy(device + 1, host.data(), kBytes, cudaMemcpyHostToDevice));
  REFUSED(kBad, "invalid-copy", cudaMemcpy(host.data(), device, kBytes, cudaMemcpyHostToDevice));
  REFUSED(kBad, "invalid-copy", cudaMemcpy(device, host.data(), kBytes, cudaMemcpyDeviceToHost));
  REFUSED(kBad, "invalid-copy",
          cudaMemcpy(host2.data(), host.data(), kBytes, cudaMemcpyHostToDevice));
  REFUSED(cudaSuccess, "invalid-copy", cudaMemcpy(other, device, kBytes, cudaMemcpyHostToDevice));
  REFUSED(cudaSuccess, "invalid-copy", cudaMemcpy(other, device, kBytes, cudaMemcpyDeviceToHost));
  REFUSED(kBad, "invalid-copy", cudaMemcpy(device, host.data(), kBytes, cudaMemcpyDeviceToDevice));
  REFUSED(kBad, "invalid-copy", cudaMemcpy(host.data(), device, kBytes, cudaMemcpyDeviceToDevice));
  REFUSED(kBad, "invalid-pointer", cudaMemcpy(nullptr, host.data(), 4, cudaMemcpyHostToDevice));
  REFUSED(cudaErrorInvalidMemcpyDirection, "invalid-copy",
          cudaMemcpy(device, other, 4, cudaMemcpyKind(7)));
  REFUSED(cudaErrorInvalidPitchValue, "invalid-copy",
          cudaMemcpy2D(device, 8, other, 16, 16, 2, cudaMemcpyDefault));
  REFUSED(cudaSuccess, "invalid-copy", cudaMemcpy(device + 1, device, 16, cudaMemcpyDefault));
  REFUSED(kBad, "invalid-copy", cudaMemset(device, 0, kBytes + 4));
  REFUSED(kBad, "invalid-pointer", cudaMemset(host.data(), 0, 4));
}

CASE("symbols") {
  const int three = 3;
  int result[4];
  OK(cudaMemcpyToSymbol(factor, &three, 4));
  OK(cudaMemcpyToSymbol(counts, &three, 4, 4));
  scale_counts<<<1, 4>>>();
  OK(cudaMemcpyFromSymbol(result, counts, sizeof result));
  CHECK(Ints(result, result + 4) == Ints{3, 9, 9, 12});
  REFUSED(cudaErrorInvalidValue, "invalid-copy", cudaMemcpyToSymbol(counts, result, 16, 4));
  REFUSED(cudaErrorInvalidSymbol, "invalid-pointer", cudaMemcpyToSymbol("factor", result, 4));
  REFUSED(cudaErrorInvalidMemcpyDirection, "invalid-copy",
          cudaMemcpyToSymbol(counts, result, 4, 0, cudaMemcpyDeviceToHost));
  REFUSED(cudaErrorInvalidValue, "invalid-copy",
          cudaMemcpy(counts, result, 4, cudaMemcpyHostToDevice));
}

CASE("a box is copied out of a pitched volume") {
  Ints host(5 * 4 * 3), box(2 * 2 * 2);
  std::iota(host.begin(), host.end(), 0);
  cudaPitchedPtr volume;
  const cudaExtent extent = {20, 4, 3};
  OK(cudaMalloc3D(&volume, extent));
  CHECK(volume.pitch == 512);
  cudaMemcpy3DParms in = {}, out = {};
  in.srcPtr = {host.data(), 20, 20, 4};
  in.dstPtr = out.srcPtr = volume;
  in.extent = extent;
  in.kind = out.kind = cudaMemcpyDefault;
  out.srcPos = {12, 1, 1};
  out.dstPtr = {box.data(), 8, 8, 2};
  out.extent = {8, 2, 2};
  OK(cudaMemcpy3D(&in));
  OK(cudaMemcpy3D(&out));
  CHECK(box == Ints{28, 29, 33, 34, 48, 49, 53, 54});
  OK(cudaMemset3D(volume, 0, {16, 4, 3}));
  OK(cudaMemcpy3D(&out));
  CHECK(box == Ints{0, 29, 0, 34, 0, 49, 0, 54});
  OK(cudaFree(volume.ptr));
}

CASE("kernels reach pinned and registered memory") {
  Array pinned(kN, Space::kPinned);
  Ints host(kN, 1);
  int* mapped = nullptr;
  OK(cudaHostRegister(host.data(), kBytes, cudaHostRegisterMapped));
  REFUSED(cudaErrorHostMemoryAlreadyRegistered, "api-error",
          cudaHostRegister(host.data(), kBytes, 0));
  OK(cudaHostGetDevicePointer(&mapped, host.data(), 0));
  append<<<1, kN>>>(mapped, 2);
  append<<<1, kN>>>(pinned, 3);
  OK(cudaDeviceSynchronize());
  CHECK(host[kN - 1] == 12);
  CHECK(pinned[kN - 1] == 3);
  OK(cudaHostUnregister(host.data()));
}

CASE("pointer attributes") {
  Array device(kN), pinned(kN, Space::kPinned);
  cudaPointerAttributes is;
  OK(cudaPointerGetAttributes(&is, device + 1));
  CHECK((is.type == cudaMemoryTypeDevice && is.devicePointer == device + 1 && !is.hostPointer));
  OK(cudaPointerGetAttributes(&is, pinned));
  CHECK((is.type == cudaMemoryTypeHost && is.hostPointer == pinned.data()));
  OK(cudaPointerGetAttributes(&is, &is));
  CHECK((is.type == cudaMemoryTypeUnregistered && is.device == cudaInvalidDeviceId));
}

CASE("launch errors") {
  Array data(kN);
  const auto last = cudaGetLastError;
  REFUSED(kBadShape, "invalid-launch", append<<<0, 1>>>(data, 1), last());
  REFUSED(kBadShape, "invalid-launch", append<<<1, 0>>>(data, 1), last());
  REFUSED(kBadShape, "invalid-launch", append<<<1, 1025>>>(data, 1), last());
  REFUSED(kBadShape, "invalid-launch", append<<<1, dim3(33, 32)>>>(data, 1), last());
  REFUSED(kBadShape, "invalid-launch", append<<<1, dim3(1, 1, 65)>>>(data, 1), last());
  REFUSED(kBadShape, "invalid-launch", append<<<dim3(1, 65536), 1>>>(data, 1), last());
  REFUSED(cudaErrorInvalidValue, "invalid-launch", bounded<<<1, 65>>>(), last());
  REFUSED(cudaErrorInvalidValue, "invalid-launch", with_shared<<<1, kN, 48 << 10>>>(data), last());
  REFUSED(cudaErrorCooperativeLaunchTooLarge, "invalid-launch",
          cudaLaunchCooperativeKernel((void*)bounded, 1 << 20, 64, nullptr));
  CHECK(data.all(0));
}

CASE("attributes and occupancy") {
  cudaFuncAttributes is;
  OK(cudaFuncGetAttributes(&is, with_shared));
  CHECK(is.sharedSizeBytes == 1024);
  CHECK(is.maxDynamicSharedSizeBytes == 47 << 10);
  CHECK((is.numRegs > 0 && is.numRegs < 32));
  OK(cudaFuncGetAttributes(&is, bounded));
  CHECK(is.maxThreadsPerBlock == 64);

  cudaDeviceProp device;
  OK(cudaGetDeviceProperties(&device, 0));
  CHECK((device.warpSize == 32 && device.maxGridSize[1] == 65535 && device.totalConstMem == 65536));
  CHECK((device.reservedSharedMemPerBlock == 1024 && device.memoryPoolsSupported == 1));
  int blocks = 0;
  OK(cudaOccupancyMaxActiveBlocksPerMultiprocessor(&blocks, with_shared, 96, 0));
  CHECK(blocks == device.maxThreadsPerMultiProcessor / 96);
  OK(cudaOccupancyMaxActiveBlocksPerMultiprocessor(&blocks, with_shared, 64, 40 << 10));
  CHECK(blocks == device.sharedMemPerMultiprocessor / (42 << 10));
  OK(cudaOccupancyMaxActiveBlocksPerMultiprocessor(&blocks, with_shared, 64, 60 << 10));
  CHECK(blocks == 0);

  const auto kOptIn = cudaFuncAttributeMaxDynamicSharedMemorySize;
  REFUSED(cudaErrorInvalidValue, "invalid-launch",
          cudaFuncSetAttribute(with_shared, kOptIn, 1 << 20));
  OK(cudaFuncSetAttribute(with_shared, kOptIn, 60 << 10));
  Array out(kN);
  with_shared<<<1, kN, 60 << 10>>>(out);
  CHECK(out.all(kN - 1));
  OK(cudaFuncSetAttribute(with_shared, kOptIn, 47 << 10));
}

TEST_CASE("a dry run validates and records launches, and runs none" *
          doctest::test_suite("simulator")) {
  Array out(kN);
  with_shared<<<1, kN, 4 << 10>>>(out);
  warpsim::simulator()->set_dry_run(true);
  const warpsim::Recording dry = record([&] { store<<<1 << 30, 1024>>>(out); });
  expect("invalid-launch", [&] { HERE(store<<<1024, 2048>>>(out)); });
  warpsim::simulator()->set_dry_run(false);
  REQUIRE(dry.launches.size() == 1);
  CHECK(dry.launches[0].grid.x == 1 << 30);
  CHECK(out.all(kN - 1));
}

// On a GPU only a new process recovers from this, so there it runs by itself.
TEST_CASE("a kernel's error is sticky" * doctest::test_suite("sticky")) {
  record([] {
    store<<<1, 1>>>(nullptr);
    CHECK(cudaGetLastError() == cudaSuccess);
    CHECK(cudaDeviceSynchronize() == cudaErrorIllegalAddress);
    CHECK(cudaGetLastError() == cudaErrorIllegalAddress);
    CHECK(cudaGetLastError() == cudaSuccess);  // until the next call fails
    void* pointer = nullptr;
    CHECK(cudaMalloc(&pointer, 4) == cudaErrorIllegalAddress);
    CHECK(cudaPeekAtLastError() == cudaErrorIllegalAddress);
    CHECK(cudaDeviceSynchronize() == cudaErrorIllegalAddress);
    int count = 0;
    CHECK(cudaGetDeviceCount(&count) == cudaSuccess);
  });
}
