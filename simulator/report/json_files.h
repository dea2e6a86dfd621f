// The two JSON files. Each appears whole or not at all.
#pragma once

#include <cstdio>
#include <memory>
#include <string>

#include "report/fault_list.h"
#include "warpsim/warpsim.h"

namespace warpsim {

// WARPSIM_JSON. Launches wait in a temporary file, so that any number of them takes no memory.
class RunFile {
 public:
  explicit RunFile(std::string path);

  void add(const Launch& launch);
  // The faults alone, which stand if the program is killed or ends with _exit().
  void write_so_far(const FaultList& faults) const;
  void write(const char* ending, const FaultList& faults);

 private:
  std::string path_;
  std::unique_ptr<std::FILE, int (*)(std::FILE*)> launches_;
};

// With a replacement character for each byte that is no part of UTF-8, as in those files.
std::string as_utf8(const std::string& text);

// WARPSIM_PROFILE.
void write_profile(const std::string& path, const Recording& recording);

}  // namespace warpsim
