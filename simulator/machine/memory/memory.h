// All simulated global memory, of every device and of the host.
#pragma once

#include <cstddef>
#include <cstdint>
#include <deque>
#include <map>
#include <memory>
#include <set>
#include <utility>
#include <vector>

#include "machine/memory/address_space.h"
#include "machine/memory/buffer.h"

namespace warpsim {

using Buffers = std::vector<std::shared_ptr<Buffer>>;

constexpr std::uint64_t kDefaultHeapBytes = std::uint64_t{8} << 20;

class Memory final : public AddressSpace {
 public:
  explicit Memory(std::uint64_t capacity) : capacity_(capacity) {}
  Memory(const Memory&) = delete;
  Memory& operator=(const Memory&) = delete;
  ~Memory() override;

  Buffer* find(std::uint64_t address) override;
  Buffer* allocate(Allocation::Kind kind, std::size_t size, int device) override;
  void release(Allocation& allocation) override;
  [[nodiscard]] bool reachable(const Allocation& allocation, int device) const override;
  [[nodiscard]] std::string name_of(const Allocation& allocation) const override;
  [[nodiscard]] SourceLine allocated_at(const Allocation& allocation) const override;
  [[nodiscard]] SourceLine freed_at(const Allocation& allocation) const override;

  // Lets kernels reach the program's own memory. Null when a part of it is known already.
  Buffer* adopt(void* host, std::size_t size, int device);
  // The next managed allocations return these, in order: devices share __managed__ variables.
  void lend(std::deque<Buffer*> buffers) { lent_ = std::move(buffers); }
  // Drops the records of all but the most recently freed. No kernel may be running.
  void forget_old();
  // For malloc and new in kernels.
  void set_heap_capacity(int device, std::uint64_t bytes) { heaps_[device].capacity = bytes; }
  // False when it was so already.
  bool set_peer_access(int device, int peer, bool enabled);

  // The live buffers from this serial number on, oldest first.
  [[nodiscard]] Buffers live_since(std::uint64_t serial) const;
  [[nodiscard]] std::uint64_t next_serial() const { return next_serial_; }
  // How many buffers have been freed.
  [[nodiscard]] std::uint64_t frees() const { return next_serial_ - live_.size(); }
  // By serial number.
  [[nodiscard]] const std::map<std::uint64_t, Buffer*>& managed() const { return managed_; }
  [[nodiscard]] bool has_host_visible() const { return pinned_count_ > 0 || !managed_.empty(); }
  [[nodiscard]] std::uint64_t capacity() const { return capacity_; }
  [[nodiscard]] std::uint64_t used() const { return used_; }

 private:
  struct Heap {
    std::uint64_t capacity = kDefaultHeapBytes, used = 0;
  };

  Buffer* add(Allocation::Kind kind, std::size_t size, int device, Arena::Slot slot);

  std::uint64_t capacity_, used_ = 0;
  std::uint64_t next_serial_ = 0;
  std::size_t pinned_count_ = 0;
  Arena arena_;
  std::map<std::uint64_t, std::shared_ptr<Buffer>> slots_;  // by their first address
  std::map<std::uint64_t, Buffer*> live_, managed_;
  std::deque<Arena::Slot> freed_;
  std::uint64_t freed_addresses_ = 0;
  std::deque<Buffer*> lent_;
  std::set<std::pair<int, int>> peers_;
  std::map<int, Heap> heaps_;  // by device
};

}  // namespace warpsim
