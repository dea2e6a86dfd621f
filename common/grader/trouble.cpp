// The machine's troubles, which look like a step's failure and must not become its verdict.
#include <fcntl.h>
#include <unistd.h>

#include <cerrno>
#include <csignal>
#include <cstdlib>
#include <cstring>
#include <sstream>

#include "common/grader/grader.h"
#include "common/support/text.h"

namespace warpwise {
namespace {

// A compiler that met a full disk has removed its files since, so some room must be left over.
constexpr int kRoomMegabytes = 64;

// Taking the room, and not asking for it, finds a quota and a limit on files' size too.
int error_taking_room(const Path& folder) {
  std::string name = folder / "warpwise-XXXXXX";
  const int file = mkstemp(name.data());
  if (file < 0) return errno;
  unlink(name.c_str());
  const auto handler = std::signal(SIGXFSZ, SIG_IGN);
  const int error = posix_fallocate(file, 0, off_t{kRoomMegabytes} << 20);
  std::signal(SIGXFSZ, handler);
  close(file);
  return error;
}

}  // namespace

void blame_full_disk(const Path& scratch) {
  for (const Path& folder : {scratch.parent_path(), std::filesystem::temp_directory_path()}) {
    if (const int error = error_taking_room(folder)) {
      throw SetupError(
          format("there is no verdict, as grading needs %d MB in %s: %s. Free some "
                 "space, and try again.",
                 kRoomMegabytes, folder.c_str(), std::strerror(error)));
    }
  }
}

void blame_broken_compiler(const std::string& output) {
  std::istringstream lines(output);
  for (std::string line; std::getline(lines, line);) {
    const auto starts = [&](const char* words) { return line.rfind(words, 0) == 0; };
    const auto holds = [&](const char* words) { return line.find(words) != std::string::npos; };
    // A message about the code starts with its place, or is indented.
    if (starts("nvcc fatal") || starts("Killed") || starts("virtual memory exhausted") ||
        (starts("nvcc error") && holds("signal 9")) ||
        ((starts("gcc") || starts("g++")) && (holds("Killed signal") || holds("cannot execute")))) {
      throw SetupError("there is no verdict, as the compiler could not do its work:\n" +
                       last_lines(output, 10));
    }
  }
}

}  // namespace warpwise
