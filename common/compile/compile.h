// How a .cu file becomes a program, and in what environment that runs. `check` comes here through
// the grader; `run`, `bench` and `app` through its `compile` command. Nothing here knows a step.
#pragma once

#include <filesystem>
#include <optional>
#include <stdexcept>
#include <string>
#include <vector>

#include "common/support/compare.h"

namespace warpwise {

using Path = std::filesystem::path;
using Strings = std::vector<std::string>;

// Wrong usage, a broken set-up or the machine's trouble: no fault of the code, so no verdict on it.
struct SetupError : std::runtime_error {
  using std::runtime_error::runtime_error;
};

inline void append(Strings& words, const Strings& more) {
  words.insert(words.end(), more.begin(), more.end());
}

// What CMake found on this machine.
struct Toolchain {
  Path nvcc, cuda_library_dir, simulator;
  std::string host_compiler;  // empty for nvcc's own choice
  std::string gpu_architecture;
};

enum class RunsOn { kSimulator, kGpu, kBoth };

// A GPU for the simulator to stand in for, and to estimate times on.
struct Profile {
  Path file;  // empty for the simulator's own small device, which has no clock
  int architecture = 0;
};

// What a program is built for. An architecture is a name such as 80 or 90a.
struct Target {
  Toolchain toolchain;
  RunsOn runs_on = RunsOn::kBoth;
  std::string least_architecture;  // empty when any will do
  Strings flags;                   // for nvcc. An architecture that they choose wins.
  Profile profile = {};            // left aside if that GPU could not run the program
};

// target.cpp
std::string simulated_architecture(const Target& target);
std::string least_gpu_architecture(const Target& target);
Strings nvcc_flags(const Target& target);
// NAME=VALUE, on top of ours.
Strings simulator_environment(const Target& target);
Strings gpu_environment(const Target& target);
// The values of an option, which nvcc takes as `-name=value` or as `-name value`.
Strings values_of(const Strings& flags, const Strings& names);

// source.cpp. `source` is what `file` holds.
std::optional<Problem> unreadable(const std::string& source);
// The first character in the code that only looks like C++'s punctuation; empty for none.
std::string explain_look_alike(const std::string& source, const Path& file);
// In GBK a character's second byte may be a backslash, which joins the next line to a comment
// that ends in it. Puts a copy without that in `folder`, or gives nothing if the file needs none.
struct Mended {
  Path copy;
  std::string warning;
};
std::optional<Mended> mend_comments(const std::string& source, const Path& file,
                                    const Path& folder);
void write_file(const Path& file, const std::string& content);

// nvcc.cpp
struct Job {
  Path directory;  // where nvcc runs
  std::vector<Path> sources;
  Path headers;  // the course's root, which is searched last
  Path output;
};
struct Plan {
  Strings command;
  std::string warning;
};
// Writes the mended copies that the command reads, beside the output.
Plan plan(const Target& target, const Job& job);

}  // namespace warpwise
