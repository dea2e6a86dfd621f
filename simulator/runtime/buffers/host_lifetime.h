// A graph keeps the address of the host memory that it copies, and may outlive that memory.
#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <thread>

#include "report/host_lines.h"
#include "runtime/buffers/host_arrays.h"

namespace warpsim {

class HostLifetime {
 public:
  explicit HostLifetime(std::uint64_t address);
  HostLifetime(const HostLifetime&) = delete;
  HostLifetime& operator=(const HostLifetime&) = delete;
  ~HostLifetime();

  // Whether free() need call note_free(). It takes no lock.
  static bool any();
  static void note_free(std::uint64_t begin, std::size_t bytes);

  // Ends the life of a local variable if its function has returned.
  void look_at_stack();
  // Where the memory was freed, or where its function was first seen to have returned.
  [[nodiscard]] std::optional<Trace> ended_at() const;
  [[nodiscard]] bool on_stack() const { return frame_.has_value(); }

 private:
  using Watched = std::multimap<std::uint64_t, HostLifetime*>;

  static Watched& watched();

  std::uint64_t address_;
  std::thread::id thread_ = std::this_thread::get_id();
  std::optional<StackFrame> frame_;
  Watched::iterator entry_;
  std::optional<Trace> ended_at_;
};

}  // namespace warpsim
