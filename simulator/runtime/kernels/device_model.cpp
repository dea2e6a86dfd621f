#include "runtime/kernels/device_model.h"

#include <algorithm>
#include <cstdio>
#include <cstring>
#include <vector>

#include "machine/memory/arena.h"
#include "runtime/base/real_runtime.h"

namespace warpsim {
namespace {

// Registers go to warps in units of 256, from four equal parts of the multiprocessor.
int warps_that_fit(int registers) {
  constexpr int kUnit = 256;
  constexpr int kParts = 4;
  const int per_thread = registers > 0 ? registers : kAssumedRegisters;
  const auto per_warp =
      static_cast<int>(round_up(std::uint64_t{kThreadsPerWarp} * per_thread, kUnit));
  return kRegistersPerMultiprocessor / kParts / per_warp * kParts;
}

// One member of cudaDeviceProp, or a run of members that are all zero.
struct Property {
  enum Storage : std::uint8_t { kInt, kSize, kIntBefore13 };

  int attribute;
  std::int64_t value;
  Storage storage = kInt;
  int count = 1;
};

constexpr int kNoAttribute = 0;
constexpr int kAttributeCount = 148;
constexpr std::size_t kPropertiesBytes12 = 1032, kPropertiesBytes13 = 1008;
static_assert(CUDART_VERSION / 1000 == 12 || sizeof(cudaDeviceProp) == kPropertiesBytes13);
static_assert(CUDART_VERSION / 1000 == 13 || sizeof(cudaDeviceProp) == kPropertiesBytes12);

constexpr Property zeros(int count, Property::Storage storage = Property::kInt) {
  return {kNoAttribute, 0, storage, count};
}

// In the order of cudaDeviceProp, from totalGlobalMem on. CUDA 13 dropped some members, but still
// answers for them as attributes. What is not listed is zero, textures and surfaces included.
std::vector<Property> properties_of(const DeviceModel& model, const Settings& settings,
                                    int device) {
  constexpr auto kSize = Property::kSize;
  constexpr auto kOld = Property::kIntBefore13;
  const auto number = [](std::uint64_t value) { return static_cast<std::int64_t>(value); };
  return {
      {kNoAttribute, number(settings.max_memory), kSize},
      {cudaDevAttrMaxSharedMemoryPerBlock, kDefaultSharedPerBlock, kSize},
      {cudaDevAttrMaxRegistersPerBlock, kRegistersPerMultiprocessor},
      {cudaDevAttrWarpSize, kThreadsPerWarp},
      {cudaDevAttrMaxPitch, 2147483647, kSize},
      {cudaDevAttrMaxThreadsPerBlock, kMaxThreadsPerBlock},
      {cudaDevAttrMaxBlockDimX, kMaxBlock.x},
      {cudaDevAttrMaxBlockDimY, kMaxBlock.y},
      {cudaDevAttrMaxBlockDimZ, kMaxBlock.z},
      {cudaDevAttrMaxGridDimX, kMaxGrid.x},
      {cudaDevAttrMaxGridDimY, kMaxGrid.y},
      {cudaDevAttrMaxGridDimZ, kMaxGrid.z},
      {cudaDevAttrClockRate, 1'000'000, kOld},  // kHz
      {cudaDevAttrTotalConstantMemory, 65536, kSize},
      {cudaDevAttrComputeCapabilityMajor, number(settings.arch / 10)},
      {cudaDevAttrComputeCapabilityMinor, number(settings.arch % 10)},
      {cudaDevAttrTextureAlignment, kPitchAlignment, kSize},
      {cudaDevAttrTexturePitchAlignment, 32, kSize},
      {cudaDevAttrGpuOverlap, 1, kOld},
      {cudaDevAttrMultiProcessorCount, kMultiprocessors},
      {cudaDevAttrKernelExecTimeout, 0, kOld},
      {cudaDevAttrIntegrated, 0},
      {cudaDevAttrCanMapHostMemory, 1},
      {cudaDevAttrComputeMode, cudaComputeModeDefault, kOld},
      {cudaDevAttrMaxTexture1DLinearWidth, 0, kOld},
      zeros(39),  // the other sizes of textures and surfaces
      {cudaDevAttrSurfaceAlignment, kPitchAlignment, kSize},
      {cudaDevAttrConcurrentKernels, 1},
      {cudaDevAttrEccEnabled, 0},
      {cudaDevAttrPciBusId, device + 1},
      zeros(3),  // pciDeviceID, pciDomainID, tccDriver
      {cudaDevAttrAsyncEngineCount, 2},
      {cudaDevAttrUnifiedAddressing, 1},
      {cudaDevAttrMemoryClockRate, 1'000'000, kOld},
      {cudaDevAttrGlobalMemoryBusWidth, 512},
      {cudaDevAttrL2CacheSize, 4 << 20},
      {cudaDevAttrMaxPersistingL2CacheSize, 3 << 20},
      {cudaDevAttrMaxThreadsPerMultiProcessor, kMaxThreadsPerMultiprocessor},
      {cudaDevAttrStreamPrioritiesSupported, 1},
      {cudaDevAttrGlobalL1CacheSupported, 1},
      {cudaDevAttrLocalL1CacheSupported, 1},
      {cudaDevAttrMaxSharedMemoryPerMultiprocessor, number(model.shared_per_multiprocessor()),
       kSize},
      {cudaDevAttrMaxRegistersPerMultiprocessor, kRegistersPerMultiprocessor},
      {cudaDevAttrManagedMemory, 1},
      {cudaDevAttrIsMultiGpuBoard, 0},
      {cudaDevAttrMultiGpuBoardGroupID, device},
      {cudaDevAttrHostNativeAtomicSupported, 0},
      {cudaDevAttrSingleToDoublePrecisionPerfRatio, 2, kOld},
      {cudaDevAttrPageableMemoryAccess, 0},
      {cudaDevAttrConcurrentManagedAccess, 1},
      {cudaDevAttrComputePreemptionSupported, 1},
      {cudaDevAttrCanUseHostPointerForRegisteredMem, 1},
      {cudaDevAttrCooperativeLaunch, 1},
      zeros(1, kOld),  // cooperativeMultiDeviceLaunch
      {cudaDevAttrMaxSharedMemoryPerBlockOptin, number(model.max_shared_per_block()), kSize},
      {cudaDevAttrPageableMemoryAccessUsesHostPageTables, 0},
      {cudaDevAttrDirectManagedMemAccessFromHost, 0},
      {cudaDevAttrMaxBlocksPerMultiprocessor, kMaxBlocksPerMultiprocessor},
      {cudaDevAttrMaxAccessPolicyWindowSize, 128 << 20},
      {cudaDevAttrReservedSharedMemoryPerBlock, kReservedSharedPerBlock, kSize},
      {cudaDevAttrHostRegisterSupported, 1},
      zeros(3),  // sparse arrays, read-only registration, timeline semaphores
      {cudaDevAttrMemoryPoolsSupported, 1},
      zeros(6),  // RDMA, pools' handles, deferred mapping, IPC events
      {cudaDevAttrClusterLaunch, settings.arch >= 90 ? 1 : 0},
  };
}

}  // namespace

std::size_t DeviceModel::shared_per_multiprocessor() const {
  return std::size_t{settings_.arch >= 90 ? 228U : 164U} << 10;
}

int DeviceModel::max_threads(int registers) {
  return std::min(kMaxThreadsPerBlock, warps_that_fit(registers) * kThreadsPerWarp);
}

int DeviceModel::resident_blocks(int threads, int registers, std::size_t shared_bytes) const {
  constexpr std::size_t kSharedUnit = 128;
  if (threads > kMaxThreadsPerBlock || shared_bytes > max_shared_per_block()) return 0;
  const int warps = (threads + kThreadsPerWarp - 1) / kThreadsPerWarp;
  const std::size_t shared = round_up(shared_bytes + kReservedSharedPerBlock, kSharedUnit);
  return std::min(
      {kMaxBlocksPerMultiprocessor, kMaxThreadsPerMultiprocessor / kThreadsPerWarp / warps,
       warps_that_fit(registers) / warps, static_cast<int>(shared_per_multiprocessor() / shared)});
}

std::optional<int> DeviceModel::attribute(cudaDeviceAttr which, int device) const {
  const int wanted = which;
  if (wanted <= kNoAttribute || wanted >= kAttributeCount) return std::nullopt;
  for (const Property& property : properties_of(*this, settings_, device)) {
    if (property.attribute == wanted) return static_cast<int>(property.value);
  }
  return 0;
}

void DeviceModel::describe(int device, void* properties) const {
  const bool old = built_with_cuda_12();
  auto* bytes = static_cast<char*>(properties);
  std::memset(bytes, 0, old ? kPropertiesBytes12 : kPropertiesBytes13);
  std::snprintf(bytes, sizeof(cudaDeviceProp::name), "warpsim (simulated GPU)");
  bytes[offsetof(cudaDeviceProp, uuid)] = static_cast<char>(device + 1);
  std::size_t at = offsetof(cudaDeviceProp, totalGlobalMem);
  for (const Property& property : properties_of(*this, settings_, device)) {
    if (property.storage == Property::kIntBefore13 && !old) continue;
    const std::size_t width =
        property.storage == Property::kSize ? sizeof(std::size_t) : sizeof(int);
    at = round_up(at, width);
    std::memcpy(bytes + at, &property.value, width);  // CUDA's hosts are little-endian
    at += width * property.count;
  }
}

}  // namespace warpsim
