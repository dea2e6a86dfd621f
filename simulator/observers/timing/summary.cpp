#include "observers/timing/summary.h"

#include <algorithm>
#include <map>
#include <numeric>
#include <set>

#include "decode/linker.h"

namespace warpsim::timing {
namespace {

constexpr std::array<const char*, kStalls> kStallNames = {
    "selected",    "wait",        "long_scoreboard",  "short_scoreboard",   "barrier",
    "membar",      "gmma",        "branch_resolving", "math_pipe_throttle", "mio_throttle",
    "lg_throttle", "not_selected"};

double sum(const StallCycles& cycles) { return std::accumulate(cycles.begin(), cycles.end(), 0.0); }

void add(StallCycles& to, const StallCycles& cycles) {
  std::transform(to.begin(), to.end(), cycles.begin(), to.begin(), std::plus<>());
}

std::size_t main_stall(const StallCycles& cycles) {
  return std::max_element(cycles.begin() + 1, cycles.end()) - cycles.begin();
}

// Nsight Compute's rule, from its SpeedOfLight.py.
std::string bound_by(double memory, double compute) {
  constexpr double kHigh = 80, kLow = 60, kBalanced = 10;
  if (std::max(memory, compute) < kLow) return "latency";
  if (std::max(memory, compute) < kHigh && std::abs(memory - compute) < kBalanced)
    return "balanced";
  return memory >= compute ? "memory" : "compute";
}

// Under a load on its tensor cores a GPU lowers its clock, to keep within its power.
double nanoseconds(const Prediction& prediction, const Constants& constants) {
  const double tensor = prediction.sample.pipe_cycles[static_cast<unsigned>(Pipe::kTensor)] *
                        prediction.samples / kSchedulers / prediction.cycles;
  const double clock = constants["clock_ghz"];
  return prediction.cycles /
         (clock + (constants["tensor_clock_ghz"] - clock) * std::min(tensor, 1.0));
}

void add_units(Estimate& estimate, const Prediction& prediction, const Constants& constants) {
  const Replay& sample = prediction.sample;
  const DeviceProfile& gpu = constants.gpu();
  const double launch_cycles = constants.cycles((estimate.ms - constants["event_us"] / 1e3) * 1e6);
  const double cycles = prediction.cycles * estimate.ms * 1e6 / nanoseconds(prediction, constants);
  const auto busy = [&](double sample_cycles) {
    return sample_cycles * prediction.samples / std::min(cycles, launch_cycles);
  };
  const auto pipe = [&](Pipe which) {
    return busy(sample.pipe_cycles[static_cast<unsigned>(which)]) / kSchedulers;
  };
  const double whole_gpu = prediction.share * gpu.multiprocessors;
  estimate.dram_bytes =
      static_cast<std::uint64_t>(sample.dram_bytes * prediction.samples * gpu.multiprocessors);
  const double peak_bytes_per_cycle =
      2.0 * gpu.memory_clock_khz / 1e6 * gpu.memory_bus_bits / 8 / constants["clock_ghz"];

  const std::vector<Estimate::Unit> memory = {
      {"DRAM", static_cast<double>(estimate.dram_bytes) / peak_bytes_per_cycle / launch_cycles},
      {"L2", busy(sample.l2_cycles) * whole_gpu},
      {"L1", busy(sample.l1_cycles)}};
  const std::vector<Estimate::Unit> compute = {
      {"issue", busy(sample.instructions) / kSchedulers},
      {"LSU", pipe(Pipe::kLsu) * kSchedulers},
      {"FMA", std::max(pipe(Pipe::kFma) + pipe(Pipe::kFmaHeavy) / 2, pipe(Pipe::kFmaHeavy))},
      {"ALU", pipe(Pipe::kAlu)},
      {"FP64", pipe(Pipe::kFp64)},
      {"XU", pipe(Pipe::kXu)},
      {"tensor", pipe(Pipe::kTensor)}};
  const std::vector<Estimate::Unit> others = {{"atomics", prediction.atomic_cycles / launch_cycles},
                                              {"block starts", busy(sample.start_cycles)}};
  double busiest = -1;
  const auto list = [&](const std::vector<Estimate::Unit>& units) {
    double most = 0;
    for (const auto& [name, part] : units) {
      const double percent = 100 * std::min(part, 1.0);
      estimate.units.push_back({name, percent});
      most = std::max(most, percent);
      if (percent > busiest) std::tie(estimate.unit, busiest) = std::pair(name, percent);
    }
    return most;
  };
  estimate.memory = list(memory);
  estimate.compute = list(compute);
  list(others);
}

std::map<std::uint32_t, SourceLine> source_lines(const Kernel& kernel) {
  std::map<std::uint32_t, SourceLine> lines;
  for (const Function* function : kernel.functions) {
    for (const Instruction& each : function->code)
      lines[each.ptx_line] = kernel.linker->places()[each.place].line;
  }
  lines.erase(0);
  return lines;
}

// The text of those lines, without the tabs.
std::map<std::uint32_t, std::string> ptx_lines(std::string_view text,
                                               const std::map<std::uint32_t, SourceLine>& wanted) {
  std::map<std::uint32_t, std::string> lines;
  std::size_t at = 0;
  for (std::uint32_t number = 1; at < text.size() && lines.size() < wanted.size(); ++number) {
    const std::size_t end = std::min(text.find('\n', at), text.size());
    if (wanted.count(number) != 0) {
      std::string& line = lines[number];
      for (const char c : text.substr(at, end - at)) {
        const bool blank = c == ' ' || c == '\t';
        if (!blank || (!line.empty() && line.back() != ' ')) line += blank ? ' ' : c;
      }
    }
    at = end + 1;
  }
  return lines;
}

void add_lines(Estimate& estimate, const Replay& sample, const Kernel& kernel, const Code& code,
               double warp_cycles) {
  const std::map<std::uint32_t, SourceLine> sources = source_lines(kernel);
  std::map<std::uint32_t, std::string> texts = ptx_lines(kernel.module->text, sources);
  std::map<std::pair<std::string, int>, StallCycles> by_line;
  for (std::size_t pc = 0; pc < code.sass.size(); ++pc) {
    const SassInstruction& instruction = code.sass[pc];
    // The assembler's own instructions have the line of the kernel's head, and go with its first.
    const auto source = sources.lower_bound(instruction.ptx_line);
    const SourceLine where = source != sources.end() ? source->second : SourceLine{};
    const StallCycles& cycles = sample.stalls[pc];
    if (sum(cycles) > 0) add(by_line[{where.file, where.line}], cycles);
    if (instruction.opcode == "NOP") continue;
    estimate.code.push_back(
        {instruction.text, texts[instruction.ptx_line], where, 100 * sum(cycles) / warp_cycles});
  }
  for (const auto& [line, cycles] : by_line) {
    estimate.lines.push_back({{line.first, line.second},
                              100 * sum(cycles) / warp_cycles,
                              kStallNames[main_stall(cycles)]});
  }
}

}  // namespace

Estimate summarise(const Prediction& prediction, const LaunchRequest& request, const Code& code,
                   unsigned resident, const Constants& constants) {
  const DeviceProfile& gpu = constants.gpu();
  Estimate estimate;
  estimate.gpu = gpu.id;
  const double fixed_ns = constants["cold_launch_us"] * 1e3;
  const double running_ns = nanoseconds(prediction, constants);
  estimate.ms = (fixed_ns + running_ns) / 1e6;
  add_units(estimate, prediction, constants);
  estimate.bound = fixed_ns > running_ns ? "launch" : bound_by(estimate.memory, estimate.compute);

  StallCycles stalls{};
  for (const StallCycles& each : prediction.sample.stalls) add(stalls, each);
  const double warp_cycles = std::max(sum(stalls), 1.0);
  estimate.stall = kStallNames[main_stall(stalls)];
  estimate.stall_share = 100 * stalls[main_stall(stalls)] / std::max(warp_cycles - stalls[0], 1.0);
  add_lines(estimate, prediction.sample, *request.kernel, code, warp_cycles);

  const double most_warps = static_cast<double>(gpu.threads_per_sm) / kWarpSize;
  const std::uint64_t warps = (request.block.count() + kWarpSize - 1) / kWarpSize;
  estimate.occupancy = 100 * warp_cycles / prediction.sample.cycles / most_warps;
  estimate.theoretical_occupancy = 100 * static_cast<double>(resident * warps) / most_warps;
  estimate.busy_sms =
      static_cast<int>(std::min<std::uint64_t>(request.grid.count(), gpu.multiprocessors));
  estimate.waves = static_cast<double>(request.grid.count()) / resident / gpu.multiprocessors;
  return estimate;
}

}  // namespace warpsim::timing
