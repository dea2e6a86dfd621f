// A benchmark's results as JSON, with the machine that gave them.
#include <array>
#include <cstdio>
#include <ctime>
#include <fstream>
#include <memory>
#include <nlohmann/json.hpp>
#include <stdexcept>

#include "common/bench/cores.h"
#include "common/bench/results.h"
#include "common/support/text.h"

namespace warpwise {
namespace {

using nlohmann::json;

constexpr int kReportVersion = 1;

std::string first_line_of(const char* command) {
  const std::unique_ptr<std::FILE, int (*)(std::FILE*)> pipe(popen(command, "r"), pclose);
  std::array<char, 256> line{};
  if (!pipe || std::fgets(line.data(), line.size(), pipe.get()) == nullptr) return "unknown";
  return first_lines(line.data(), 1);
}

std::string now() {
  const std::time_t time = std::time(nullptr);
  std::array<char, 32> text{};
  std::strftime(text.data(), text.size(), "%FT%TZ", std::gmtime(&time));
  return text.data();
}

std::string cuda_version(cudaError_t (*query)(int*)) {
  int version = 0;
  CUDA_CHECK(query(&version));
  return format("%d.%d", version / 1000, version % 1000 / 10);
}

double attribute(cudaDeviceAttr which) {
  int value = 0;
  CUDA_CHECK(cudaDeviceGetAttribute(&value, which, 0));
  return value;
}

std::string cpu_name() {
  std::ifstream info("/proc/cpuinfo");
  for (std::string line; std::getline(info, line);) {
    if (line.rfind("model name", 0) == 0) return line.substr(line.find(':') + 2);
  }
  return "unknown";
}

json describe_device() {
  cudaDeviceProp device{};
  CUDA_CHECK(cudaGetDeviceProperties(&device, 0));
  // Fused multiply-adds that an SM finishes in a cycle, from the table of arithmetic throughput
  // in NVIDIA's CUDA C++ guides.
  const int fp32_lanes = device.major * 10 + device.minor <= 80 ? 64 : 128;
  const double sm_hz = attribute(cudaDevAttrClockRate) * 1e3;
  const double transfers_per_second = 2 * attribute(cudaDevAttrMemoryClockRate) * 1e3;
  return {{"name", device.name},
          {"compute_capability", format("%d.%d", device.major, device.minor)},
          {"sms", device.multiProcessorCount},
          {"l2_bytes", device.l2CacheSize},
          {"toolkit", cuda_version(cudaRuntimeGetVersion)},
          {"peak_bytes_per_second", transfers_per_second * device.memoryBusWidth / 8},
          {"peak_fp32_flops", 2 * sm_hz * fp32_lanes * device.multiProcessorCount},
          {"cpu", cpu_name()},
          {"cpu_cores", cpu_cores()}};
}

json to_json(const Timing& timing) {
  return {{"name", timing.name},
          {"ms", timing.ms},
          {"ms_low", timing.ms_low},
          {"ms_high", timing.ms_high},
          {"runs", timing.runs},
          {"method", timing.method},
          {"measured_share", timing.measured_share}};
}

// Six digits are enough to draw with, and keep the file small.
json to_json(const Details& details) {
  json lists = json::object();
  for (const auto& [name, values] : details) {
    json& list = lists[name] = json::array();
    for (const double value : values) {
      list.push_back(std::isfinite(value) ? json::parse(format("%.6g", value)) : json());
    }
  }
  return lists;
}

json to_json(const std::vector<Timing>& timings) {
  json list = json::array();
  for (const Timing& timing : timings) list.push_back(to_json(timing));
  return list;
}

void write(const std::string& path, const json& content) {
  std::ofstream out(path);
  out << content.dump(1, ' ', false, json::error_handler_t::replace) << std::endl;
  if (!out) throw std::runtime_error("cannot write " + path);
}

}  // namespace

void write_report(const std::string& path, const std::string& topic, bool solutions,
                  const std::vector<CaseResult>& results) {
  json report = {{"version", kReportVersion},   {"topic", topic},
                 {"solutions", solutions},      {"date", now()},
                 {"device", describe_device()}, {"results", json::array()},
                 {"failures", json::array()}};
  report["device"].update(
      {{"driver", first_line_of("nvidia-smi --query-gpu=driver_version --format=csv,noheader")},
       {"driver_cuda", cuda_version(cudaDriverGetVersion)}});
  for (const CaseResult& result : results) {
    for (const Timing& step : result.steps) {
      json entry = to_json(step);
      entry.update({{"id", topic + "/" + step.name},
                    {"case", result.name},
                    {"bytes", result.work.bytes},
                    {"flops", result.work.flops},
                    {"peers", to_json(result.peers)}});
      if (result.items > 0) entry["items"] = result.items;
      if (step.name == result.details_step) entry["details"] = to_json(result.details);
      report["results"].push_back(entry);
    }
    for (const Failure& failure : result.failures) {
      report["failures"].push_back({{"id", topic + "/" + failure.name},
                                    {"case", result.name},
                                    {"message", failure.message}});
    }
  }
  write(path, report);
}

void write_cases(const std::string& path, const std::vector<CaseResult>& results) {
  json cases = json::array();
  for (const CaseResult& result : results) {
    cases.push_back({{"name", result.name},
                     {"bytes", result.work.bytes},
                     {"flops", result.work.flops},
                     {"items", result.items},
                     {"steps", to_json(result.steps)},
                     {"baselines", to_json(result.peers)},
                     {"failure", result.failures.empty() ? "" : result.failures.front().message},
                     {"details_step", result.details_step},
                     {"details", to_json(result.details)}});
  }
  write(path, {{"date", now()}, {"device", describe_device()}, {"cases", cases}});
}

}  // namespace warpwise
