// Measures the GPU at hand, and prints its profile as JSON. Each figure also goes to stderr.
//
//   nvcc -std=c++17 -O2 -arch=native *.cu -lcublas -lcurand -o calibrate
//   ./calibrate [FAMILY...] > profile.json
//
// Build for one architecture. Hopper needs -gencode=arch=compute_90a,code=sm_90a in place of -arch.
// Without cuBLAS and cuRAND, leave out libraries.cu. A benchmark that fails is named on stderr, the
// others still run, and the exit status is 1.
//
// Cycles are those of the SM's clock. An `_interval` is the cycles between warp instructions on one
// of an SM's four schedulers at saturation, and a `_latency` runs from an instruction's issue to
// that of one which depends on it, with nothing else running.
#include <algorithm>
#include <cctype>
#include <cmath>
#include <iomanip>
#include <iostream>
#include <map>
#include <sstream>
#include <stdexcept>
#include <string>
#include <vector>

#include "harness.cuh"

namespace {

#define NAMED(name) \
  { #name, cudaDevAttr##name }
const std::pair<const char*, cudaDeviceAttr> kAttributes[] = {
    NAMED(ComputeCapabilityMajor),
    NAMED(ComputeCapabilityMinor),
    NAMED(MultiProcessorCount),
    NAMED(WarpSize),
    NAMED(ClockRate),
    NAMED(MemoryClockRate),
    NAMED(GlobalMemoryBusWidth),
    NAMED(L2CacheSize),
    NAMED(MaxPersistingL2CacheSize),
    NAMED(MaxAccessPolicyWindowSize),
    NAMED(TotalConstantMemory),
    NAMED(MaxThreadsPerBlock),
    NAMED(MaxThreadsPerMultiProcessor),
    NAMED(MaxBlocksPerMultiprocessor),
    NAMED(MaxBlockDimX),
    NAMED(MaxBlockDimY),
    NAMED(MaxBlockDimZ),
    NAMED(MaxGridDimX),
    NAMED(MaxGridDimY),
    NAMED(MaxGridDimZ),
    NAMED(MaxRegistersPerBlock),
    NAMED(MaxRegistersPerMultiprocessor),
    NAMED(MaxSharedMemoryPerBlock),
    NAMED(MaxSharedMemoryPerBlockOptin),
    NAMED(MaxSharedMemoryPerMultiprocessor),
    NAMED(ReservedSharedMemoryPerBlock),
    NAMED(MaxPitch),
    NAMED(TextureAlignment),
    NAMED(TexturePitchAlignment),
    NAMED(SurfaceAlignment),
    NAMED(MaxTexture1DWidth),
    NAMED(MaxTexture1DLinearWidth),
    NAMED(MaxTexture2DWidth),
    NAMED(MaxTexture2DHeight),
    NAMED(MaxTexture2DLinearWidth),
    NAMED(MaxTexture2DLinearHeight),
    NAMED(MaxTexture2DLinearPitch),
    NAMED(MaxTexture3DWidth),
    NAMED(MaxTexture3DHeight),
    NAMED(MaxTexture3DDepth),
    NAMED(AsyncEngineCount),
    NAMED(GpuOverlap),
    NAMED(ConcurrentKernels),
    NAMED(StreamPrioritiesSupported),
    NAMED(CooperativeLaunch),
    NAMED(ClusterLaunch),
    NAMED(SingleToDoublePrecisionPerfRatio),
    NAMED(GlobalL1CacheSupported),
    NAMED(LocalL1CacheSupported),
    NAMED(EccEnabled),
    NAMED(Integrated),
    NAMED(UnifiedAddressing),
    NAMED(CanMapHostMemory),
    NAMED(ManagedMemory),
    NAMED(ConcurrentManagedAccess),
    NAMED(MemoryPoolsSupported),
};

struct Figure {
  double value;
  std::string unit;
  std::string benchmark;
};

std::map<std::string, Figure> figures;

// A function, since other files' Family objects may be constructed before this file's globals.
std::map<std::string, std::vector<void (*)()>>& families() {
  static std::map<std::string, std::vector<void (*)()>> all;
  return all;
}

// "NVIDIA H100 80GB HBM3" gives "h100", and "NVIDIA GeForce RTX 4070 Ti" gives "rtx-4070-ti".
std::string short_name(std::string name) {
  for (char& c : name) c = std::isalnum(c) ? std::tolower(c) : ' ';
  std::istringstream words(name);
  std::string id;
  for (std::string word; words >> word;) {
    const bool brand = word == "nvidia" || word == "geforce" || word == "tesla";
    const bool memory =
        word.find("hbm") == 0 || (word.size() > 2 && word.rfind("gb") == word.size() - 2);
    if (!brand && !memory) id += (id.empty() ? "" : "-") + word;
  }
  return id;
}

void print_profile(const cudaDeviceProp& device) {
  std::cout << "{\n  \"version\": 1,\n  \"id\": " << std::quoted(short_name(device.name))
            << ",\n  \"name\": " << std::quoted(device.name) << ",\n  \"attributes\": {\n";
  for (const auto& [name, which] : kAttributes) {
    std::cout << "    " << std::quoted(name) << ": " << attribute(which) << ",\n";
  }
  std::cout << "    \"TotalGlobalMem\": " << device.totalGlobalMem << "\n  },\n  \"timing\": {";
  const char* separator = "\n";
  for (const auto& [key, figure] : figures) {
    std::cout << separator << "    " << std::quoted(key)
              << ": {\"value\": " << std::setprecision(figure.value < 1e4 ? 4 : 10) << figure.value
              << ", \"unit\": " << std::quoted(figure.unit)
              << ", \"benchmark\": " << std::quoted(figure.benchmark) << "}";
    separator = ",\n";
  }
  std::cout << "\n  }\n}\n";
}

// Returns whether all of the family's benchmarks ran.
bool run_family(const std::string& name) {
  bool whole = true;
  for (const auto benchmark : families().at(name)) {
    try {
      benchmark();
    } catch (const std::runtime_error& error) {
      std::cerr << "A benchmark of " << name << ".cu failed: " << error.what() << '\n';
      cudaGetLastError();  // Clears it for the next one.
      whole = false;
    }
  }
  return whole;
}

}  // namespace

Family::Family(const char* name, std::initializer_list<void (*)()> benchmarks) {
  families()[name] = benchmarks;
}

void record(const char* key, double value, const char* unit, const char* file,
            const char* function) {
  if (!std::isfinite(value)) throw std::runtime_error(std::string(key) + " is not a number");
  if (value >= 1e4) value = std::round(value);
  const std::string path = file;
  figures[key] = {value, unit, path.substr(path.rfind('/') + 1) + ": " + function};
  std::cerr << key << ' ' << value << ' ' << unit << '\n';
}

int main(int argc, char** argv) try {
  std::vector<std::string> chosen(argv + 1, argv + argc);
  for (const std::string& name : chosen) {
    if (!families().count(name)) throw std::runtime_error("no family is called " + name);
  }
  if (chosen.empty()) {
    for (const auto& family : families()) chosen.push_back(family.first);
  }

  cudaDeviceProp device;
  check(cudaGetDeviceProperties(&device, 0));
  if (device.major * 100 + device.minor * 10 != TARGET_ARCH) {
    throw std::runtime_error(std::string("built for another architecture than the ") + device.name);
  }
  record("clock_ghz", clock_ghz(), "GHz", "harness.cu", "clock_ghz");
  bool whole = true;
  for (const std::string& name : chosen) whole &= run_family(name);
  print_profile(device);
  return whole ? 0 : 1;
} catch (const std::runtime_error& error) {
  std::cerr << "Cannot calibrate: " << error.what() << '\n';
  return 1;
}
