// What a device says of itself. Sizes and limits are its profile's; features are the simulator's.
#include <cstdio>
#include <cstring>
#include <optional>
#include <vector>

#include "runtime/base/real_runtime.h"
#include "runtime/buffers/allocator.h"
#include "runtime/host/entry.h"

using namespace warpsim;

namespace {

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
std::vector<Property> properties_of(const DeviceProfile& gpu, int device) {
  constexpr auto kSize = Property::kSize;
  constexpr auto kOld = Property::kIntBefore13;
  return {
      {kNoAttribute, static_cast<std::int64_t>(gpu.total_memory), kSize},
      {cudaDevAttrMaxSharedMemoryPerBlock, gpu.shared_per_block, kSize},
      {cudaDevAttrMaxRegistersPerBlock, gpu.registers_per_block},
      {cudaDevAttrWarpSize, kThreadsPerWarp},
      {cudaDevAttrMaxPitch, 2147483647, kSize},
      {cudaDevAttrMaxThreadsPerBlock, gpu.threads_per_block},
      {cudaDevAttrMaxBlockDimX, gpu.max_block_x},
      {cudaDevAttrMaxBlockDimY, gpu.max_block_y},
      {cudaDevAttrMaxBlockDimZ, gpu.max_block_z},
      {cudaDevAttrMaxGridDimX, gpu.max_grid_x},
      {cudaDevAttrMaxGridDimY, gpu.max_grid_y},
      {cudaDevAttrMaxGridDimZ, gpu.max_grid_z},
      {cudaDevAttrClockRate, gpu.clock_khz, kOld},
      {cudaDevAttrTotalConstantMemory, 65536, kSize},
      {cudaDevAttrComputeCapabilityMajor, gpu.major},
      {cudaDevAttrComputeCapabilityMinor, gpu.minor},
      {cudaDevAttrTextureAlignment, kPitchAlignment, kSize},
      {cudaDevAttrTexturePitchAlignment, 32, kSize},
      {cudaDevAttrGpuOverlap, 1, kOld},
      {cudaDevAttrMultiProcessorCount, gpu.multiprocessors},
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
      {cudaDevAttrAsyncEngineCount, gpu.copy_engines},
      {cudaDevAttrUnifiedAddressing, 1},
      {cudaDevAttrMemoryClockRate, gpu.memory_clock_khz, kOld},
      {cudaDevAttrGlobalMemoryBusWidth, gpu.memory_bus_bits},
      {cudaDevAttrL2CacheSize, gpu.l2_size},
      {cudaDevAttrMaxPersistingL2CacheSize, gpu.max_persisting_l2_size},
      {cudaDevAttrMaxThreadsPerMultiProcessor, gpu.threads_per_sm},
      {cudaDevAttrStreamPrioritiesSupported, 1},
      {cudaDevAttrGlobalL1CacheSupported, 1},
      {cudaDevAttrLocalL1CacheSupported, 1},
      {cudaDevAttrMaxSharedMemoryPerMultiprocessor, gpu.shared_per_sm, kSize},
      {cudaDevAttrMaxRegistersPerMultiprocessor, gpu.registers_per_sm},
      {cudaDevAttrManagedMemory, 1},
      {cudaDevAttrIsMultiGpuBoard, 0},
      {cudaDevAttrMultiGpuBoardGroupID, device},
      {cudaDevAttrHostNativeAtomicSupported, 0},
      {cudaDevAttrSingleToDoublePrecisionPerfRatio, gpu.fp32_to_fp64_ratio, kOld},
      {cudaDevAttrPageableMemoryAccess, 0},
      {cudaDevAttrConcurrentManagedAccess, 1},
      {cudaDevAttrComputePreemptionSupported, 1},
      {cudaDevAttrCanUseHostPointerForRegisteredMem, 1},
      {cudaDevAttrCooperativeLaunch, 1},
      zeros(1, kOld),  // cooperativeMultiDeviceLaunch
      {cudaDevAttrMaxSharedMemoryPerBlockOptin, gpu.opt_in_shared_per_block, kSize},
      {cudaDevAttrPageableMemoryAccessUsesHostPageTables, 0},
      {cudaDevAttrDirectManagedMemAccessFromHost, 0},
      {cudaDevAttrMaxBlocksPerMultiprocessor, gpu.blocks_per_sm},
      {cudaDevAttrMaxAccessPolicyWindowSize, gpu.max_policy_window},
      {cudaDevAttrReservedSharedMemoryPerBlock, gpu.reserved_shared_per_block, kSize},
      {cudaDevAttrHostRegisterSupported, 1},
      zeros(3),  // sparse arrays, read-only registration, timeline semaphores
      {cudaDevAttrMemoryPoolsSupported, 1},
      zeros(6),  // RDMA, pools' handles, deferred mapping, IPC events
      {cudaDevAttrClusterLaunch, gpu.arch() >= 90 ? 1 : 0},
  };
}

// Empty when there is no such attribute.
std::optional<int> attribute_of(const DeviceProfile& gpu, cudaDeviceAttr which, int device) {
  const int wanted = which;
  if (wanted <= kNoAttribute || wanted >= kAttributeCount) return std::nullopt;
  for (const Property& property : properties_of(gpu, device)) {
    if (property.attribute == wanted) return static_cast<int>(property.value);
  }
  return 0;
}

// Fills a cudaDeviceProp as the toolkit that built the program lays it out.
void describe(const DeviceProfile& gpu, int device, void* properties) {
  const bool old = built_with_cuda_12();
  auto* bytes = static_cast<char*>(properties);
  std::memset(bytes, 0, old ? kPropertiesBytes12 : kPropertiesBytes13);
  // Programs print the name beside their times, which must not pass for measurements.
  std::snprintf(bytes, sizeof(cudaDeviceProp::name), "%s%s", gpu.name.c_str(),
                gpu.timing.empty() ? "" : " (warpsim estimate)");
  bytes[offsetof(cudaDeviceProp, uuid)] = static_cast<char>(device + 1);
  std::size_t at = offsetof(cudaDeviceProp, totalGlobalMem);
  for (const Property& property : properties_of(gpu, device)) {
    if (property.storage == Property::kIntBefore13 && !old) continue;
    const std::size_t width =
        property.storage == Property::kSize ? sizeof(std::size_t) : sizeof(int);
    at = round_up(at, width);
    std::memcpy(bytes + at, &property.value, width);  // CUDA's hosts are little-endian
    at += width * property.count;
  }
}

}  // namespace

// CUDA 12's header renames the one to the other.
#undef cudaGetDeviceProperties
WARPSIM_EXPORT cudaError_t cudaGetDeviceProperties(cudaDeviceProp* properties, int device) {
  return api_query(__func__, [&](Runtime& rt) {
    describe(rt.settings.gpu, checked_device(device), &pointee(properties));
  });
}

WARPSIM_EXPORT cudaError_t cudaGetDeviceProperties_v2(cudaDeviceProp* properties, int device) {
  return cudaGetDeviceProperties(properties, device);
}

cudaError_t cudaDeviceGetAttribute(int* value, cudaDeviceAttr attribute, int device) {
  return api_query(__func__, [&](Runtime& rt) {
    const std::optional<int> answer =
        attribute_of(rt.settings.gpu, attribute, checked_device(device));
    require(answer.has_value(), "there is no such attribute");
    pointee(value) = *answer;
  });
}
