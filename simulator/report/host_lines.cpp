#include "report/host_lines.h"

#include <execinfo.h>

#include <algorithm>
#include <array>
#include <cstdint>
#include <cstdlib>
#include <map>
#include <sstream>
#include <string>

#include "report/binaries.h"
#include "report/source.h"

namespace warpsim {
namespace {

constexpr int kDeepest = 64;  // Thrust, unoptimised, is some forty calls deep

std::map<void*, SourceLine>& known_lines() {
  static auto& lines = *new std::map<void*, SourceLine>;  // leaks are reported after destructors
  return lines;
}

// addr2line answers each address with a line "0x...", then "file:line" for each inlined frame.
void look_up(const link_map& binary, const Trace& frames) {
  std::vector<std::string> command = {"addr2line", "--addresses", "--inlines", "-e",
                                      path_of(binary)};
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
