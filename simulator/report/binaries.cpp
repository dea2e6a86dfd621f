#include "report/binaries.h"

#include <dlfcn.h>
#include <fcntl.h>
#include <spawn.h>
#include <sys/wait.h>
#include <unistd.h>

#include <array>
#include <string_view>

namespace warpsim {

std::string output_of(std::vector<std::string> command) {
  std::vector<char*> arguments(command.size() + 1);
  for (std::size_t i = 0; i < command.size(); ++i) arguments[i] = command[i].data();
  std::array<int, 2> channel{};
  if (pipe2(channel.data(), O_CLOEXEC) != 0) return {};

  posix_spawn_file_actions_t actions;
  posix_spawn_file_actions_init(&actions);
  posix_spawn_file_actions_adddup2(&actions, channel[1], STDOUT_FILENO);
  posix_spawn_file_actions_addopen(&actions, STDERR_FILENO, "/dev/null", O_WRONLY, 0);
  std::array<char*, 1> no_environment{};  // above all, no LD_PRELOAD
  posix_spawnattr_t attributes;
  posix_spawnattr_init(&attributes);
  posix_spawnattr_setflags(&attributes, POSIX_SPAWN_SETPGROUP);  // out of the reach of Ctrl-C
  pid_t child = 0;
  const int failed = posix_spawnp(&child, arguments[0], &actions, &attributes, arguments.data(),
                                  no_environment.data());
  posix_spawnattr_destroy(&attributes);
  posix_spawn_file_actions_destroy(&actions);
  close(channel[1]);

  std::string output;
  std::array<char, 4096> chunk{};
  for (ssize_t got = 0; (got = TEMP_FAILURE_RETRY(read(channel[0], chunk.data(), 4096))) > 0;) {
    output.append(chunk.data(), got);
  }
  close(channel[0]);
  if (failed == 0) waitpid(child, nullptr, 0);
  return output;
}

const link_map* user_binary(const void* address) {
  Dl_info info{};
  Dl_info own{};
  void* binary = nullptr;
  if (dladdr1(address, &info, &binary, RTLD_DL_LINKMAP) == 0) return nullptr;
  dladdr(reinterpret_cast<void*>(&path_of), &own);
  if (info.dli_fbase == own.dli_fbase) return nullptr;
  const auto* map = static_cast<const link_map*>(binary);
  const std::string_view path = map->l_name;
  return path.rfind("/lib", 0) == 0 || path.rfind("/usr/lib", 0) == 0 ? nullptr : map;
}

std::string path_of(const link_map& binary) {
  return *binary.l_name != '\0' ? binary.l_name : "/proc/" + std::to_string(getpid()) + "/exe";
}

}  // namespace warpsim
