// The addresses that the simulator hands out. Host code cannot touch them until they are opened.
#pragma once

#include <cstddef>
#include <cstdint>
#include <map>
#include <optional>
#include <vector>

#include "decode/windows.h"

namespace warpsim {

inline std::uint64_t address_of(const void* pointer) {
  return reinterpret_cast<std::uintptr_t>(pointer);
}

inline void* pointer_to(std::uint64_t address) {
  return reinterpret_cast<void*>(address);  // NOLINT(performance-no-int-to-ptr)
}

std::uint64_t page_size();
inline std::uint64_t page_of(std::uint64_t address) { return address & ~(page_size() - 1); }

enum class HostAccess : std::uint8_t { kNone, kRead, kReadWrite };

// Sets what host code may do with every page that [begin, end) touches.
bool allow_host(HostAccess access, std::uint64_t begin, std::uint64_t end);
// Whether the process has any mapping for all of [begin, end).
bool is_mapped(std::uint64_t begin, std::uint64_t end);

class Arena {
 public:
  struct Slot {
    std::uint64_t begin = 0, size = 0;
  };

  Arena();
  Arena(const Arena&) = delete;
  Arena& operator=(const Arena&) = delete;
  ~Arena();

  // Whether the address is in the newest arena. Any thread may ask, at any time.
  static bool holds(std::uint64_t address);

  std::optional<Slot> take(std::uint64_t at_least);
  void give_back(Slot slot);
  [[nodiscard]] std::uint64_t size() const { return end_ - begin_; }
  // Returns opened pages to the system, and closes them.
  static void discard(std::uint64_t begin, std::size_t bytes);

 private:
  std::uint64_t begin_ = 0, next_ = 0, end_ = 0;
  std::map<std::uint64_t, std::vector<std::uint64_t>> spare_;  // by size
};

}  // namespace warpsim
