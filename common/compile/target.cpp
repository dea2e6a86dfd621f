// The architectures that a program is built for, its flags, and the environment that it runs in.
#include <algorithm>
#include <cstdlib>
#include <cstring>

#include "common/compile/compile.h"

namespace warpwise {
namespace {

constexpr int kOldestSimulated = 80;

// Of several, nvcc takes the last.
Strings arch_values(const Strings& flags) {
  const Strings all = values_of(flags, {"-arch", "--gpu-architecture"});
  return all.empty() ? all : Strings{all.back()};
}

Strings gencode_values(const Strings& flags) {
  return values_of(flags, {"-gencode", "--generate-code"});
}

// The architecture in a value such as sm_90 or arch=compute_90a,code=sm_90a; empty for none.
std::string architecture_in(const std::string& value) {
  const std::size_t start = value.find_first_of("0123456789");
  return start == std::string::npos ? "" : value.substr(start, value.find(',', start) - start);
}

// Leaves out what gives the simulator no PTX that its device can run. `-arch=native` is machine
// code alone, `-arch=all` has only the newest PTX, and `-dlto` puts off making any.
Strings for_simulator(const Strings& flags) {
  const auto names_no_number = [](const std::string& arch) {
    return arch == "native" || arch == "all" || arch == "all-major";
  };
  Strings kept;
  for (const std::string& flag : flags) {
    const Strings arch = arch_values({flag});
    if (names_no_number(flag) && !kept.empty() && arch_values({kept.back()}) == Strings{""}) {
      kept.pop_back();
    } else if (flag == "-dlto" || flag == "--dlink-time-opt" || flag == "-lto" || flag == "--lto") {
      kept.emplace_back("-rdc=true");
    } else if (arch.empty() || !names_no_number(arch[0])) {
      kept.push_back(flag);
      const std::size_t code = flag.find("code=lto_");
      if (code != std::string::npos)
        kept.back().replace(code, std::strlen("code=lto_"), "code=sm_");
    }
  }
  return kept;
}

std::string generate(const std::string& from, const std::string& code) {
  return "--generate-code=arch=compute_" + from + ",code=" + code;
}

std::string ptx_and_machine_code(const std::string& architecture) {
  return generate(architecture, "[compute_" + architecture + ",sm_" + architecture + "]");
}

// The simulator reads PTX, so that is added where the flags ask for none that is as old as their
// oldest architecture, which is the device's.
Strings missing_ptx(const Strings& flags) {
  Strings requests = gencode_values(flags);
  for (const std::string& arch : arch_values(flags)) {
    for (const std::string& code : values_of(flags, {"-code", "--gpu-code"})) {
      requests.push_back(arch + ",code=" + code);
    }
  }
  const auto number = [](const std::string& request) {
    return std::atoi(architecture_in(request).c_str());
  };
  const auto oldest = std::min_element(requests.begin(), requests.end(),
                                       [&](auto& a, auto& b) { return number(a) < number(b); });
  const auto will_do = [&](const std::string& request) {
    return request.find("compute_", request.find("code=")) != std::string::npos &&
           number(request) == number(*oldest);
  };
  if (requests.empty() || std::any_of(requests.begin(), requests.end(), will_do)) return {};
  const std::string architecture = architecture_in(*oldest);
  return {generate(architecture, "compute_" + architecture)};
}

// A name that ends in `a` runs on that one architecture alone.
bool runs_on(int gpu, const std::string& needed) {
  if (needed.empty()) return true;
  return needed.back() == 'a' ? std::stoi(needed) == gpu : std::stoi(needed) <= gpu;
}

// The simulator gets machine code too, since only the assembler knows registers and refuses too
// much shared memory.
Strings code_generation(const Target& target) {
  const std::string& gpu = target.toolchain.gpu_architecture;
  const std::string& least = target.least_architecture;
  if (target.runs_on == RunsOn::kGpu) {
    const bool will_do =
        least.empty() || (least.back() != 'a' && std::stoi(least) <= std::stoi(gpu));
    return {ptx_and_machine_code(will_do ? gpu : least)};
  }
  const std::string simulated = simulated_architecture(target);
  Strings flags = {ptx_and_machine_code(simulated)};
  if (target.runs_on == RunsOn::kSimulator) return flags;
  if (std::stoi(gpu) > std::stoi(simulated) && simulated.back() != 'a') {
    flags.push_back(generate(simulated, "sm_" + gpu));
  } else if (least_gpu_architecture(target) != simulated) {
    flags.push_back(generate(gpu, "sm_" + gpu));
  }
  return flags;
}

// The oldest architecture that the flags choose, or else the step's; empty when any will do.
std::string needed_architecture(const Target& target) {
  Strings chosen = arch_values(target.flags);
  append(chosen, gencode_values(target.flags));
  std::string oldest;
  for (const std::string& value : chosen) {
    const std::string each = architecture_in(value);
    if (!each.empty() && (oldest.empty() || std::stoi(each) < std::stoi(oldest))) oldest = each;
  }
  return oldest.empty() ? target.least_architecture : oldest;
}

bool follows_profile(const Target& target) {
  return !target.profile.file.empty() &&
         runs_on(target.profile.architecture, needed_architecture(target));
}

std::string prepended(const char* variable, const std::string& entries) {
  const char* others = std::getenv(variable);
  const bool more = others != nullptr && *others != '\0';
  return variable + ("=" + entries) + (more ? std::string(":") + others : "");
}

}  // namespace

Strings values_of(const Strings& flags, const Strings& names) {
  Strings values;
  for (std::size_t at = 0; at < flags.size(); ++at) {
    const std::size_t equals = flags[at].find('=');
    if (std::find(names.begin(), names.end(), flags[at].substr(0, equals)) == names.end()) continue;
    const std::string following = at + 1 < flags.size() ? flags[at + 1] : "";
    values.push_back(equals == std::string::npos ? following : flags[at].substr(equals + 1));
  }
  return values;
}

// The profile's GPU, or else the oldest that the simulator can stand in for and that runs the
// program. The code that is generated for the simulator, and the device that it reports, both
// follow from this.
std::string simulated_architecture(const Target& target) {
  const std::string needed = needed_architecture(target);
  const int least = follows_profile(target) ? target.profile.architecture : kOldestSimulated;
  return std::atoi(needed.c_str()) < least ? std::to_string(least) : needed;
}

std::string least_gpu_architecture(const Target& target) {
  if (!target.least_architecture.empty()) return target.least_architecture;
  return std::to_string(std::min(kOldestSimulated, std::stoi(target.toolchain.gpu_architecture)));
}

Strings nvcc_flags(const Target& target) {
  const bool simulated = target.runs_on != RunsOn::kGpu;
  const Strings own = simulated ? for_simulator(target.flags) : target.flags;
  const auto lacks = [&](const Strings& names) { return values_of(own, names).empty(); };
  Strings flags;
  if (!target.toolchain.host_compiler.empty()) flags = {"-ccbin", target.toolchain.host_compiler};
  if (lacks({"-std", "--std"})) flags.emplace_back("-std=c++17");
  if (lacks({"-G", "--device-debug", "-lineinfo", "--generate-line-info"})) {
    flags.emplace_back("-lineinfo");
  }
  if (simulated) {
    // The simulator reads the PTX in the program, and takes the place of the shared runtime. A host
    // fault's line comes from addr2line, which misreads nvcc's file names in DWARF 5.
    append(flags, {"-Xfatbin", "-compress=false", "-Xcompiler", "-gdwarf-4"});
    if (lacks({"-g", "--debug"})) append(flags, {"-Xcompiler", "-g1"});
    if (lacks({"-cudart", "--cudart"})) append(flags, {"-cudart", "shared"});
  }
  if (arch_values(own).empty() && gencode_values(own).empty()) {
    append(flags, code_generation(target));
  } else if (simulated) {
    append(flags, missing_ptx(own));
  }
  append(flags, own);
  return flags;
}

// The loader splits LD_PRELOAD at spaces, so the library is named bare and found by its folder.
Strings simulator_environment(const Target& target) {
  const Toolchain& tools = target.toolchain;
  return {prepended("LD_PRELOAD", tools.simulator.filename()),
          prepended("LD_LIBRARY_PATH",
                    tools.simulator.parent_path().string() + ":" + tools.cuda_library_dir.string()),
          "WARPSIM_GPU=" + (follows_profile(target) ? target.profile.file.string() : ""),
          "WARPSIM_ARCH=" + std::to_string(std::stoi(simulated_architecture(target))),
          "CUDA_VISIBLE_DEVICES="};  // a library with a runtime of its own must not reach a GPU
}

Strings gpu_environment(const Target& target) {
  return {prepended("LD_LIBRARY_PATH", target.toolchain.cuda_library_dir)};
}

}  // namespace warpwise
