// The whole command line of nvcc.
#include "common/compile/compile.h"
#include "common/support/text.h"

namespace warpwise {
namespace {

void refuse_misread_path(const std::string& path) {
  const std::size_t unsafe = path.find_first_of("$`\"\\");
  if (unsafe == std::string::npos) return;
  throw SetupError(
      format("nvcc hands paths to a shell, which would misread the %c in %s. Rename "
             "or move the file.",
             path[unsafe], path.c_str()));
}

}  // namespace

Plan plan(const Target& target, const Job& job) {
  Plan plan = {{target.toolchain.nvcc}, ""};
  int number = 0;
  for (const Path& source : job.sources) {
    const Path file = (job.directory / source).lexically_normal();
    refuse_misread_path(weakly_canonical(file));
    const Path folder = (job.directory / job.output).concat(format(".mended%d", ++number));
    if (const std::optional<Mended> mended = mend_comments(read_file(file), file, folder)) {
      append(plan.command, {mended->copy, "-I", file.parent_path()});
      plan.warning += mended->warning;
    } else {
      plan.command.push_back(source.c_str()[0] == '-' ? "." / source : source);
    }
  }
  append(plan.command, nvcc_flags(target));
  append(plan.command, {"-I", job.headers, "-o", job.output});
  return plan;
}

}  // namespace warpwise
