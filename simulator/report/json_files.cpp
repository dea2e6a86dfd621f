#include "report/json_files.h"

#include <unistd.h>

#include <array>
#include <cerrno>
#include <cstring>
#include <fstream>
#include <functional>
#include <nlohmann/json.hpp>
#include <utility>

#include "report/fault_text.h"

namespace warpsim {
namespace {

using Json = nlohmann::json;

constexpr int kVersion = 1;
constexpr std::array kOperationKinds = {"kernel",        "copy",         "memset",
                                        "host-function", "event-record", "event-wait",
                                        "host-wait",     "prefetch",     "library-call"};
constexpr std::array kDirections = {"none", "host-to-device", "device-to-host", "device-to-device",
                                    "host-to-host"};

// Source files and device output need not be UTF-8.
std::string text_of(const Json& json) {
  return json.dump(-1, ' ', false, Json::error_handler_t::replace);
}

Json placed(const SourceLine& where) { return {{"file", where.file}, {"line", where.line}}; }

Json counters_json(const Counters& counters, bool with_zeros) {
  Json json = Json::object();
  const auto add = [&](const char* name, std::uint64_t value) {
    if (with_zeros || value != 0) json[name] = value;
  };
#define WARPSIM_ADD(name) add(#name, counters.name);
  WARPSIM_COUNTERS(WARPSIM_ADD)
#undef WARPSIM_ADD
  return json;
}

Json faults_json(const std::vector<Fault>& faults) {
  Json list = Json::array();
  for (const Fault& fault : faults) {
    Json& json = list.emplace_back(placed(fault.where));
    json["kind"] = fault.kind;
    json["message"] = fault.message;
    json["note"] = fault.note;
    json["remedy"] = fault.remedy;
    json["kernel"] = fault.kernel;
    json["count"] = fault.count;
    json["text"] = fault_text(fault);
    Json& related = json["related"] = Json::array();
    for (const auto& [where, note] : fault.related)
      related.emplace_back(placed(where))["note"] = note;
  }
  return list;
}

Json estimate_json(const Estimate& estimate) {
  Json json = {{"gpu", estimate.gpu},
               {"ms", estimate.ms},
               {"bound", estimate.bound},
               {"memory", estimate.memory},
               {"compute", estimate.compute},
               {"unit", estimate.unit},
               {"occupancy", estimate.occupancy},
               {"theoretical_occupancy", estimate.theoretical_occupancy},
               {"waves", estimate.waves},
               {"busy_sms", estimate.busy_sms},
               {"registers", estimate.registers},
               {"stall", estimate.stall},
               {"stall_share", estimate.stall_share},
               {"dram_bytes", estimate.dram_bytes},
               {"bank_conflicts", estimate.bank_conflicts},
               {"caveat", estimate.caveat}};
  for (const auto& [name, busy] : estimate.units) json["units"][name] = busy;
  Json& lines = json["lines"] = Json::array();
  for (const auto& [where, share, stall] : estimate.lines) {
    lines.emplace_back(placed(where)).update({{"share", share}, {"stall", stall}});
  }
  return json;
}

Json code_json(const Estimate& estimate) {
  Json code = Json::array();
  for (const auto& [sass, ptx, where, share] : estimate.code) {
    code.emplace_back(placed(where)).update({{"sass", sass}, {"ptx", ptx}, {"share", share}});
  }
  return code;
}

Json launch_json(const Launch& launch) {
  Json json;
  json["name"] = launch.name;
  json["grid"] = {launch.grid.x, launch.grid.y, launch.grid.z};
  json["block"] = {launch.block.x, launch.block.y, launch.block.z};
  json["cluster"] = {launch.cluster.x, launch.cluster.y, launch.cluster.z};
  json["dependent"] = launch.dependent;
  json["repeated"] = launch.repeated;
  json["static_shared_bytes"] = launch.static_shared_bytes;
  json["dynamic_shared_bytes"] = launch.dynamic_shared_bytes;
  json["local_bytes"] = launch.local_bytes;
  json["registers"] = launch.registers;
  json["checked"] = launch.checked;
  json["counters"] = launch.checked ? counters_json(launch.counters, true) : Json::object();
  json["skipped"] = launch.skipped;
  json["estimate"] = launch.estimate ? estimate_json(*launch.estimate) : Json();
  if (!launch.no_estimate.empty()) json["no_estimate"] = launch.no_estimate;
  return json;
}

Json line_json(const LineProfile& line) {
  Json json = placed(line.where);
  json["counters"] = counters_json(line.counters, false);
  Json& samples = json["samples"] = Json::array();
  for (const AccessSample& sample : line.samples) {
    Json& entry = samples.emplace_back();
    entry["space"] = sample.space;
    entry["kind"] = sample.kind;
    entry["object"] = sample.object;
    entry["bytes_per_lane"] = sample.bytes_per_lane;
    for (std::size_t lane = 0; lane < sample.offsets.size(); ++lane) {
      const bool active = (sample.lanes >> lane & 1) != 0;
      entry["offsets"].push_back(active ? Json(sample.offsets[lane]) : Json());
    }
  }
  return json;
}

Json operation_json(const Operation& operation) {
  Json json = placed(operation.where);
  json["kind"] = kOperationKinds[static_cast<std::size_t>(operation.kind)];
  json["name"] = operation.name;
  json["device"] = operation.device;
  json["stream"] = operation.stream;
  json["event"] = operation.event;
  json["launch"] = operation.launch;
  json["direction"] = kDirections[static_cast<std::size_t>(operation.direction)];
  json["bytes"] = operation.bytes;
  json["pinned"] = operation.pinned;
  json["from_graph"] = operation.from_graph;
  json["after"] = operation.after;
  return json;
}

void complain(const std::string& path) {
  std::fprintf(stderr, "warpsim: cannot write %s: %s\n", path.c_str(), std::strerror(errno));
}

void write_whole(const std::string& path, const std::function<void(std::ostream&)>& write) {
  const std::string draft = path + "." + std::to_string(getpid()) + ".part";
  std::ofstream file(draft);
  write(file);
  file.close();
  if (file && std::rename(draft.c_str(), path.c_str()) == 0) return;
  complain(path);
  std::remove(draft.c_str());
}

// Up to the first launch.
void write_head(std::ostream& file, const char* ending, const FaultList& faults) {
  file << R"({"version":)" << kVersion << R"(,"ended":)" << text_of(ending)
       << R"(,"faults_omitted":)" << faults.omitted() << ",\n"
       << R"("faults":)" << text_of(faults_json(faults.faults())) << ",\n"
       << R"("kernels":[)";
}

}  // namespace

RunFile::RunFile(std::string path)
    : path_(std::move(path)), launches_(std::tmpfile(), std::fclose) {
  if (!launches_) complain("a temporary file");
}

void RunFile::add(const Launch& launch) {
  if (!launches_) return;
  if (std::ftell(launches_.get()) > 0) std::fputs(",\n", launches_.get());
  std::fputs(text_of(launch_json(launch)).c_str(), launches_.get());
}

void RunFile::write_so_far(const FaultList& faults) const {
  write_whole(path_, [&](std::ostream& file) {
    write_head(file, "abrupt", faults);
    file << "]}\n";
  });
}

void RunFile::write(const char* ending, const FaultList& faults) {
  if (!launches_) return;
  write_whole(path_, [&](std::ostream& file) {
    write_head(file, ending, faults);
    std::rewind(launches_.get());
    std::array<char, 4096> chunk{};
    while (const std::size_t got = std::fread(chunk.data(), 1, chunk.size(), launches_.get())) {
      file.write(chunk.data(), static_cast<std::streamsize>(got));
    }
    file << "]}\n";
  });
}

std::string as_utf8(const std::string& text) { return Json::parse(text_of(Json(text))); }

void write_profile(const std::string& path, const Recording& recording) {
  Json json;
  json["version"] = kVersion;
  json["faults"] = faults_json(recording.faults);
  json["device_output"] = recording.device_output;
  json["unestimated"] = recording.unestimated;
  Json& calls = json["api_calls"] = Json::object();
  for (const auto& [name, count] : recording.api_calls) calls[name] = count;
  Json& kernels = json["kernels"] = Json::array();
  for (const Launch& launch : recording.launches) {
    Json& kernel = kernels.emplace_back(launch_json(launch));
    kernel.update(placed(launch.where));
    if (launch.estimate) kernel["estimate"]["code"] = code_json(*launch.estimate);
    Json& lines = kernel["lines"] = Json::array();
    for (const LineProfile& line : launch.lines) lines.push_back(line_json(line));
  }
  Json& operations = json["operations"] = Json::array();
  for (const Operation& operation : recording.operations) {
    operations.push_back(operation_json(operation));
  }
  write_whole(path, [&](std::ostream& file) { file << text_of(json) << '\n'; });
}

}  // namespace warpsim
