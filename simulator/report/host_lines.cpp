#include "report/host_lines.h"

#include <dlfcn.h>
#include <execinfo.h>
#include <fcntl.h>
#include <link.h>
#include <spawn.h>
#include <sys/wait.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <cstdint>
#include <cstdlib>
#include <map>
#include <sstream>
#include <string>
#include <string_view>

#include "report/source.h"

namespace warpsim {
namespace {

constexpr int kDeepest = 64;  // Thrust, unoptimised, is some forty calls deep

std::map<void*, SourceLine>& known_lines() {
  static auto& lines = *new std::map<void*, SourceLine>;  // leaks are reported after destructors
  return lines;
}

// What a program prints; nothing when it cannot be run.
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
  pid_t child = 0;
  const int failed = posix_spawnp(&child, arguments[0], &actions, nullptr, arguments.data(),
                                  no_environment.data());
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

// The binary that holds the code, unless it is the simulator or a library of the system.
const link_map* user_binary(void* code) {
  Dl_info info{};
  Dl_info own{};
  void* binary = nullptr;
  if (dladdr1(code, &info, &binary, RTLD_DL_LINKMAP) == 0) return nullptr;
  dladdr(reinterpret_cast<void*>(&capture_trace), &own);
  if (info.dli_fbase == own.dli_fbase) return nullptr;
  const auto* map = static_cast<const link_map*>(binary);
  const std::string_view path = map->l_name;
  return path.rfind("/lib", 0) == 0 || path.rfind("/usr/lib", 0) == 0 ? nullptr : map;
}

// addr2line answers each address with a line "0x...", then "file:line" for each inlined frame.
void look_up(const link_map& binary, const Trace& frames) {
  const std::string program = "/proc/" + std::to_string(getpid()) + "/exe";
  std::vector<std::string> command = {"addr2line", "--addresses", "--inlines", "-e",
                                      *binary.l_name != '\0' ? binary.l_name : program};
  for (void* frame : frames) {
    std::ostringstream call;
    call << std::hex << reinterpret_cast<std::uintptr_t>(frame) - 1 - binary.l_addr;
    command.push_back(call.str());
  }
  std::istringstream answer(output_of(command));
  auto frame = frames.begin();
  SourceLine* result = nullptr;
  for (std::string text; std::getline(answer, text);) {
    const std::size_t colon = text.rfind(':');
    if (colon == std::string::npos) {
      result = frame != frames.end() ? &known_lines()[*frame++] : nullptr;
      continue;
    }
    if (result == nullptr || result->line != 0) continue;
    const SourceLine where{text.substr(0, colon),
                           static_cast<int>(std::strtol(&text[colon + 1], nullptr, 10))};
    if (where.line != 0 && !is_toolkit_file(where.file)) *result = where;
  }
}

}  // namespace

Trace capture_trace() {
  std::array<void*, kDeepest> frames{};
  const int depth = backtrace(frames.data(), kDeepest);
  Trace trace(frames.begin(), frames.begin() + depth);
  return trace;
}

Trace capture_trace_from(void* instruction) {
  Trace trace = capture_trace();
  trace.erase(trace.begin(), std::find(trace.begin(), trace.end(), instruction));
  trace.resize(std::max<std::size_t>(trace.size(), 1));
  trace[0] = static_cast<char*>(instruction) + 1;  // as a return address would be
  return trace;
}

void look_up_together(const std::vector<const Trace*>& traces) {
  std::map<const link_map*, Trace> wanted;
  for (const Trace* trace : traces) {
    for (void* frame : *trace) {
      const auto [known, is_new] = known_lines().try_emplace(frame);
      if (known->second.line != 0) break;
      if (!is_new) continue;
      if (const link_map* binary = user_binary(frame)) wanted[binary].push_back(frame);
    }
  }
  for (const auto& [binary, frames] : wanted) look_up(*binary, frames);
}

SourceLine host_line(const Trace& trace) {
  look_up_together({&trace});
  for (void* frame : trace) {
    if (const SourceLine& where = known_lines()[frame]; where.line != 0) return where;
  }
  return {};
}

}  // namespace warpsim
