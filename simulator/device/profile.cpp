#include "device/profile.h"

#include <array>
#include <filesystem>
#include <fstream>
#include <iterator>
#include <limits>
#include <nlohmann/json.hpp>

namespace warpsim {
namespace {

using Json = nlohmann::json;

constexpr int kFormatVersion = 1;
constexpr int kLargestInt = std::numeric_limits<int>::max();
constexpr std::uintmax_t kLargestFile = 1 << 20;

struct BuiltIn {
  std::string_view id, json;
};

constexpr std::array kBuiltIn = {
#include "device_profiles.inc"
};

// Named as in cudaDeviceAttr, without the prefix.
struct Attribute {
  const char* name;
  int DeviceProfile::*member;
  int least = 1, most = kLargestInt;
};

using P = DeviceProfile;

// What tells one GPU from another, and so may not be left out.
constexpr std::array kRequired = {
    Attribute{"ComputeCapabilityMajor", &P::major, 5, 12},
    Attribute{"ComputeCapabilityMinor", &P::minor, 0, 9},
    Attribute{"MultiProcessorCount", &P::multiprocessors, 1, 4096},
    Attribute{"MaxSharedMemoryPerMultiprocessor", &P::shared_per_sm, 1, 1 << 20},
    Attribute{"MaxSharedMemoryPerBlockOptin", &P::opt_in_shared_per_block, 1, 1 << 20},
};

constexpr std::array kOptional = {
    Attribute{"AsyncEngineCount", &P::copy_engines, 0},
    Attribute{"ClockRate", &P::clock_khz},
    Attribute{"GlobalMemoryBusWidth", &P::memory_bus_bits},
    Attribute{"L2CacheSize", &P::l2_size},
    Attribute{"MaxAccessPolicyWindowSize", &P::max_policy_window, 0},
    Attribute{"MaxBlockDimX", &P::max_block_x},
    Attribute{"MaxBlockDimY", &P::max_block_y},
    Attribute{"MaxBlockDimZ", &P::max_block_z},
    Attribute{"MaxBlocksPerMultiprocessor", &P::blocks_per_sm},
    Attribute{"MaxGridDimX", &P::max_grid_x},
    Attribute{"MaxGridDimY", &P::max_grid_y},
    Attribute{"MaxGridDimZ", &P::max_grid_z},
    Attribute{"MaxPersistingL2CacheSize", &P::max_persisting_l2_size, 0},
    Attribute{"MaxRegistersPerBlock", &P::registers_per_block},
    Attribute{"MaxRegistersPerMultiprocessor", &P::registers_per_sm},
    Attribute{"MaxSharedMemoryPerBlock", &P::shared_per_block, 1, 1 << 20},
    Attribute{"MaxThreadsPerBlock", &P::threads_per_block, kThreadsPerWarp, 1024},
    Attribute{"MaxThreadsPerMultiProcessor", &P::threads_per_sm, kThreadsPerWarp},
    Attribute{"MemoryClockRate", &P::memory_clock_khz},
    Attribute{"ReservedSharedMemoryPerBlock", &P::reserved_shared_per_block, 0, 1 << 20},
    Attribute{"SingleToDoublePrecisionPerfRatio", &P::fp32_to_fp64_ratio},
};

const Json& member(const Json& object, const std::string& key, bool (Json::*is)() const noexcept,
                   const std::string& expected) {
  if (!object.contains(key)) throw ProfileError("it has no \"" + key + "\"");
  if (!(object[key].*is)()) throw ProfileError("\"" + key + "\" must be " + expected);
  return object[key];
}

std::int64_t whole_number(const Json& object, const std::string& key, std::int64_t least,
                          std::int64_t most) {
  const std::string expected =
      "a whole number from " + std::to_string(least) + " to " + std::to_string(most);
  const auto value = member(object, key, &Json::is_number_integer, expected).get<std::int64_t>();
  if (value < least || value > most) throw ProfileError("\"" + key + "\" must be " + expected);
  return value;
}

void read_attributes(const Json& attributes, DeviceProfile& profile) {
  const auto read = [&](const Attribute& a) {
    profile.*a.member = static_cast<int>(whole_number(attributes, a.name, a.least, a.most));
  };
  for (const Attribute& attribute : kRequired) read(attribute);
  for (const Attribute& attribute : kOptional) {
    if (attributes.contains(attribute.name)) read(attribute);
  }
  profile.total_memory = whole_number(attributes, "TotalGlobalMem", 1, std::int64_t{1} << 50);
}

DeviceProfile read_over(DeviceProfile profile, std::string_view text) {
  Json json;
  try {
    json = Json::parse(text);
  } catch (const Json::exception& error) {
    const std::string_view reason = error.what();  // "[json.exception...] parse error at line..."
    throw ProfileError("it is not JSON in UTF-8:" + std::string(reason.substr(reason.find(' '))));
  }
  if (member(json, "version", &Json::is_number, "a number") != kFormatVersion) {
    throw ProfileError("its \"version\" is " + json["version"].dump() +
                       ", and this simulator reads " + std::to_string(kFormatVersion));
  }
  profile.id = member(json, "id", &Json::is_string, "text");
  profile.name = member(json, "name", &Json::is_string, "text");
  read_attributes(member(json, "attributes", &Json::is_object, "an object"), profile);
  if (!json.contains("timing")) return profile;
  for (const auto& entry : member(json, "timing", &Json::is_object, "an object").items()) {
    if (!entry.value().contains("value") || !entry.value()["value"].is_number()) {
      throw ProfileError("the timing \"" + entry.key() + R"(" must be like {"value": 1.5})");
    }
    profile.timing[entry.key()] = entry.value()["value"];
  }
  return profile;
}

std::string text_of_profile(const std::string& id_or_path) {
  std::string ids;
  for (const auto& [id, json] : kBuiltIn) {
    if (id == id_or_path) return std::string(json);
    ids += (ids.empty() ? "" : ", ") + std::string(id);
  }
  std::error_code error;
  const std::uintmax_t size = std::filesystem::file_size(id_or_path, error);
  if (error) throw ProfileError("expected a profile's file, or one of " + ids);
  if (size > kLargestFile) throw ProfileError("it is over 1 MiB, which no profile is");
  std::ifstream file(id_or_path);
  if (!file) throw ProfileError("it cannot be read");
  return {std::istreambuf_iterator<char>(file), {}};
}

}  // namespace

DeviceProfile parse_profile(std::string_view json) {
  return read_over(read_over({}, text_of_profile(kDefaultProfile)), json);
}

DeviceProfile load_profile(const std::string& id_or_path) {
  return parse_profile(text_of_profile(id_or_path));
}

}  // namespace warpsim
