// An output such as /dev/stdout names a file that we hold open. To open that again, or to replace
// it, would destroy the log of `>> log`.
#pragma once

#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include <cstdio>
#include <filesystem>
#include <optional>
#include <string>
#include <string_view>

namespace warpwise {

// The descriptor by which we already write to that file, if there is one.
inline std::optional<int> descriptor_of(const std::string& path) {
  struct stat wanted = {};
  if (stat(path.c_str(), &wanted) != 0) return std::nullopt;
  for (const auto& entry : std::filesystem::directory_iterator("/proc/self/fd")) {
    const int descriptor = std::stoi(entry.path().filename());
    struct stat held = {};
    if (fstat(descriptor, &held) == 0 && held.st_dev == wanted.st_dev &&
        held.st_ino == wanted.st_ino && (fcntl(descriptor, F_GETFL) & O_ACCMODE) != O_RDONLY) {
      return descriptor;
    }
  }
  return std::nullopt;
}

// After all that has been printed. False if it fails, with the cause in errno.
inline bool write_all(int descriptor, std::string_view bytes) {
  std::fflush(nullptr);
  while (!bytes.empty()) {
    const ssize_t count = write(descriptor, bytes.data(), bytes.size());
    if (count < 0) return false;
    bytes.remove_prefix(count);
  }
  return true;
}

}  // namespace warpwise
