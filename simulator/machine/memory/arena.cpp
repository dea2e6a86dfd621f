#include "machine/memory/arena.h"

#include <sys/mman.h>
#include <unistd.h>

#include <atomic>

namespace warpsim {
namespace {

constexpr std::uint64_t kWidest = std::uint64_t{1} << 43;
constexpr std::uint64_t kSmallestSlot = std::uint64_t{1} << 17;
constexpr int kReserveOnly = MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE;

std::atomic<std::uint64_t> newest_begin{0}, newest_end{0};

}  // namespace

std::uint64_t page_size() {
  static const auto size = static_cast<std::uint64_t>(sysconf(_SC_PAGESIZE));
  return size;
}

bool allow_host(HostAccess access, std::uint64_t begin, std::uint64_t end) {
  if (begin >= end) return true;
  int protection = PROT_NONE;
  if (access != HostAccess::kNone) protection |= PROT_READ;
  if (access == HostAccess::kReadWrite) protection |= PROT_WRITE;
  return mprotect(pointer_to(page_of(begin)), end - page_of(begin), protection) == 0;
}

bool is_mapped(std::uint64_t begin, std::uint64_t end) {
  return begin <= end && msync(pointer_to(page_of(begin)), end - page_of(begin), MS_ASYNC) == 0;
}

Arena::Arena() {
  // The reservation takes no memory, but `ulimit -v` counts it.
  for (std::uint64_t size = kWidest; size >= kSmallestSlot; size /= 2) {
    const void* reserved = mmap(nullptr, size, PROT_NONE, kReserveOnly, -1, 0);
    if (reserved == MAP_FAILED) continue;
    begin_ = next_ = address_of(reserved);
    end_ = begin_ + size;
    newest_begin = begin_;
    newest_end = end_;
    return;
  }
}

Arena::~Arena() {
  newest_end = 0;
  munmap(pointer_to(begin_), end_ - begin_);
}

bool Arena::holds(std::uint64_t address) { return address < newest_end && address >= newest_begin; }

std::optional<Arena::Slot> Arena::take(std::uint64_t at_least) {
  std::uint64_t size = kSmallestSlot;
  while (size < at_least) size *= 2;
  if (auto& spare = spare_[size]; !spare.empty()) {
    const Slot slot{spare.back(), size};
    spare.pop_back();
    return slot;
  }
  if (size > end_ - next_) return std::nullopt;
  next_ += size;
  return Slot{next_ - size, size};
}

void Arena::give_back(Slot slot) { spare_[slot.size].push_back(slot.begin); }

void Arena::discard(std::uint64_t begin, std::size_t bytes) {
  static_cast<void>(mmap(pointer_to(begin), bytes, PROT_NONE, kReserveOnly | MAP_FIXED, -1, 0));
}

}  // namespace warpsim
