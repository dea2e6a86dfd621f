// From a step's source to a program that checks it.
#include <future>
#include <iostream>

#include "common/grader/grader.h"
#include "common/grader/process.h"
#include "common/support/text.h"

namespace warpwise {
namespace {

constexpr std::size_t kDigestLength = 64;

// Runs a tool in the repository's root, and adds what it prints to `log`.
bool run_tool(const Step& step, const Strings& arguments, const Path& log) {
  return run_process({arguments, step.build.root, log, log}).succeeded();
}

// The check and the simulator are shared by all tests, so they are built under the lock.
void build_check(const Step& step, const Path& log) {
  if (!exists(step.check)) {
    std::cerr << (exists(step.build.toolchain.simulator)
                      ? "Building this topic's check, this once.\n"
                      : "Building the simulator, this once: a few minutes.\n");
  }
  const Strings build = {"flock",           step.build.folder / "build.lock",
                         step.build.cmake,  "--build",
                         step.build.folder, "--target",
                         step.check_target};
  if (!run_tool(step, build, log)) {
    throw SetupError("the check did not build:\n" + last_lines(read_file(log), 40));
  }
}

Strings link_command(const Step& step, const Path& object, const Path& program) {
  // The check may call functions that only its topic's other steps define.
  Strings command = {step.build.cxx,
                     object,
                     "-o",
                     program,
                     "-Wl,--no-as-needed,--allow-shlib-undefined",
                     step.check,
                     step.build.check_support,
                     step.build.cudart,
                     "-pthread",
                     "-L" + step.build.toolchain.cuda_library_dir.string()};
  for (const std::string& library : step.libraries) command.push_back("-l" + library);
  for (const Path& folder : {step.check.parent_path(), step.build.check_support.parent_path(),
                             step.build.cudart.parent_path()}) {
    append(command, {"-Xlinker", "-rpath", "-Xlinker", folder});
  }
  return command;
}

std::string explain_stop(const Ending& ending, const Limits& limits) {
  const std::string words = limit_in_words(ending, limits);
  if (words.empty()) return "";
  return "The compiler " + words +
         ", and was stopped.\nLook for a template, a macro or an unrolled loop that grows without "
         "end, a huge array,\nor an #include of something that is no header.\n";
}

}  // namespace

std::string digest(const std::string& source, const Path& scratch) {
  write_file(scratch / "source", source);
  const Path sum = scratch / "source.sum";
  if (!run_process({{"sha256sum", "source"}, scratch, sum, sum}).succeeded()) {
    throw SetupError("sha256sum failed: " + read_file(sum));
  }
  return read_file(sum).substr(0, kDigestLength);
}

bool equals_skeleton(const Step& step, const Path& file, const Path& scratch) {
  const Path log = scratch / "skeleton.log";
  const Strings compare = {step.build.cmake, "-DANSWER=" + file.string(), "-P",
                           "cmake/skeleton.cmake", step.solution};
  if (!run_tool(step, compare, log)) {
    throw SetupError("the skeleton cannot be derived:\n" + read_file(log));
  }
  return read_file(log) == "-- untouched\n";
}

Compiled compile(const Step& step, const Path& file, const Path& scratch, const Compiling& how) {
  const Path object = scratch / "step.o";
  const Path program = scratch / step.name;
  const Path log = scratch / "compile.log";
  std::future<void> check;
  if (!how.prebuilt)
    check = std::async(std::launch::async, build_check, step, scratch / "build.log");

  const Path root = how.tree.empty() ? step.build.root : how.tree;
  const Limits limits = limits_of(how.cpu_seconds, how.memory_megabytes);
  Ending ending;
  const auto run = [&](const Strings& arguments) {
    ending = run_process({arguments, root, log, log, {}, limits});
    return ending.succeeded();
  };

  // A path from the root keeps the compiler's messages short.
  const Path relative = file.lexically_relative(root);
  const bool inside = !relative.empty() && *relative.begin() != "..";
  Plan nvcc = plan(step.target, {root, {inside ? relative : file}, ".", object});
  append(nvcc.command, {"-x", "cu", "-c"});
  if (!how.tree.empty()) append(nvcc.command, {"-MD", "-MF", "included.d"});
  bool built = run(nvcc.command);
  if (built) {
    if (check.valid()) check.get();
    built = run({step.build.objcopy, "--redefine-sym=main=warpwise_step_main",
                 "--redefine-sym=exit=warpwise_step_exit", object}) &&
            run(link_command(step, object, program));
  }
  return {built ? std::optional(program) : std::nullopt,
          explain_stop(ending, limits) + read_file(log) + nvcc.warning};
}

}  // namespace warpwise
