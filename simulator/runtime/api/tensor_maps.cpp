// cuTensorMapEncodeTiled, the one function of the driver API that the simulator has.
#include <cuda.h>

#include <array>
#include <cstring>
#include <string>

#include "machine/tensor_map.h"
#include "runtime/host/entry.h"

using namespace warpsim;

namespace {

// By CUtensorMapDataType. The packed types and the swizzles after these are not a Hopper's.
constexpr std::array<unsigned, 13> kElementBytes = {1, 2, 4, 4, 8, 8, 2, 4, 8, 2, 4, 4, 4};
constexpr std::array<unsigned, 4> kSwizzleBytes = {0, 32, 64, 128};
constexpr unsigned kTensorAlignment = 16;
constexpr std::uint64_t kMaxBoxBytes = 228 << 10;
constexpr std::uint16_t kNanFill = 0x7FF7;

void require_range(const std::string& name, std::uint64_t value, std::uint64_t least,
                   std::uint64_t most, unsigned multiple = 1, const std::string& remedy = "") {
  const std::string is = name + " is " + std::to_string(value) + ", and must be ";
  if (value < least || value > most) {
    fail(cudaErrorInvalidValue,
         is + "from " + std::to_string(least) + " to " + std::to_string(most), remedy);
  }
  if (value % multiple != 0) {
    fail(cudaErrorInvalidValue, is + "a multiple of " + std::to_string(multiple), remedy);
  }
}

void set_axes(TensorMap& map, const cuuint64_t* sizes, const cuuint64_t* strides,
              const cuuint32_t* box, const cuuint32_t* steps) {
  require(sizes != nullptr && box != nullptr && steps != nullptr &&
              (strides != nullptr || map.rank == 1),
          "an array argument is null");
  std::uint64_t box_bytes = map.strides[0];
  for (unsigned axis = 0; axis < map.rank; ++axis) {
    const std::string index = "[" + std::to_string(axis) + "]";
    require_range("globalDim" + index, sizes[axis], 1, std::uint64_t{1} << 32);
    require_range("boxDim" + index, box[axis], 1, 256);
    require_range("elementStrides" + index, steps[axis], 1, 8);
    map.sizes[axis] = sizes[axis];
    map.box[axis] = box[axis];
    map.steps[axis] = steps[axis];
    box_bytes *= (box[axis] + steps[axis] - 1) / steps[axis];
    if (axis + 1 == map.rank) break;
    require_range("globalStrides" + index, strides[axis], 0, (std::uint64_t{1} << 40) - 1,
                  kTensorAlignment, "Strides are in bytes. Pad each row to a multiple of 16.");
    map.strides[axis + 1] = strides[axis];
  }
  require_range(
      "the box's width in bytes", box[0] * map.strides[0], 1,
      map.swizzle_bytes != 0 ? map.swizzle_bytes : kMaxBoxBytes, kTensorAlignment,
      "boxDim[0] is the contiguous axis. With a swizzle, it must fit the swizzle's span.");
  require_range("the box's size in bytes", box_bytes, 1, kMaxBoxBytes);
}

}  // namespace

// The enumerations come as numbers, since a program may pass any. The label names the symbol.
WARPSIM_EXPORT int encode_tiled(void* result, unsigned type, unsigned rank, void* data,
                                const cuuint64_t* sizes, const cuuint64_t* strides,
                                const cuuint32_t* box, const cuuint32_t* steps, unsigned interleave,
                                unsigned swizzle, unsigned promotion,
                                unsigned fill) asm("cuTensorMapEncodeTiled");

int encode_tiled(void* result, unsigned type, unsigned rank, void* data, const cuuint64_t* sizes,
                 const cuuint64_t* strides, const cuuint32_t* box, const cuuint32_t* steps,
                 unsigned interleave, unsigned swizzle, unsigned promotion, unsigned fill) {
  static_assert(int{CUDA_ERROR_INVALID_VALUE} == int{cudaErrorInvalidValue});
  return library_call("cuTensorMapEncodeTiled", [&](Runtime&) {
    TensorMap map;
    map.address = reinterpret_cast<std::uintptr_t>(data);
    require(result != nullptr, "tensorMap is null");
    require(map.address % kTensorAlignment == 0, "globalAddress is not aligned to 16 bytes");
    require_range("tensorDataType", type, 0, kElementBytes.size() - 1);
    require_range("interleave", interleave, 0, CU_TENSOR_MAP_INTERLEAVE_32B);
    require_range("tensorRank", rank, interleave != 0 ? 3 : 1, TensorMap::kMaxRank);
    require_range("swizzle", swizzle, 0, kSwizzleBytes.size() - 1);
    require_range("l2Promotion", promotion, 0, CU_TENSOR_MAP_L2_PROMOTION_L2_256B);
    require_range("oobFill", fill, 0, type >= CU_TENSOR_MAP_DATA_TYPE_FLOAT16 ? 1 : 0, 1,
                  "Only a floating-point tensor can be filled with NaNs.");
    if (interleave != 0) {
      unsupported("the simulator has no interleaved tensor maps", "Run this program on a GPU.");
    }
    map.rank = rank;
    map.strides[0] = kElementBytes[type];
    map.swizzle_bytes = kSwizzleBytes[swizzle];
    map.fill = fill != 0 ? kNanFill : 0;
    map.rounds_to_tf32 = type >= CU_TENSOR_MAP_DATA_TYPE_TFLOAT32;
    set_axes(map, sizes, strides, box, steps);
    std::memset(result, 0, TensorMap::kBytes);
    std::memcpy(result, &map, sizeof map);
  });
}

WARPSIM_EXPORT_AS(cudaGetDriverEntryPoint, get_entry_point,
                  (const char* symbol, void** function, unsigned long long, int* status)) {
  return api_call("cudaGetDriverEntryPoint", [&](Runtime&) {
    require(symbol != nullptr, "the symbol is null");
    if (std::strcmp(symbol, "cuTensorMapEncodeTiled") != 0) {
      unsupported(std::string("the simulator does not have the driver's ") + symbol,
                  "Run this program on a GPU. docs/simulator-runtime.md lists what is simulated.");
    }
    pointee(function) = reinterpret_cast<void*>(encode_tiled);
    if (status != nullptr) *status = cudaDriverEntryPointSuccess;
  });
}

WARPSIM_EXPORT_AS(cudaGetDriverEntryPointByVersion, get_entry_point_by_version,
                  (const char* symbol, void** function, unsigned version, unsigned long long flags,
                   int* status)) {
  constexpr unsigned kFirstVersion = 12000;
  const cudaError_t error = get_entry_point(symbol, function, flags, status);
  if (error == cudaSuccess && version < kFirstVersion) {
    *function = nullptr;
    if (status != nullptr) *status = cudaDriverEntryPointVersionNotSufficent;
  }
  return error;
}

// What --default-stream per-thread makes of the two.
WARPSIM_EXPORT_AS(cudaGetDriverEntryPoint_ptsz, get_entry_point_per_thread,
                  (const char* symbol, void** function, unsigned long long flags, int* status)) {
  return get_entry_point(symbol, function, flags, status);
}

WARPSIM_EXPORT_AS(cudaGetDriverEntryPointByVersion_ptsz, get_entry_point_by_version_per_thread,
                  (const char* symbol, void** function, unsigned version, unsigned long long flags,
                   int* status)) {
  return get_entry_point_by_version(symbol, function, version, flags, status);
}
