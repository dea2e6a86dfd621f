// Global memory for kernels that run without the runtime.
#pragma once

#include <deque>
#include <string>
#include <vector>

#include "machine/memory/address_space.h"

namespace warpsim::test {

// Each allocation's bytes are a block of the heap, where AddressSanitizer can see an overrun.
class HeapMemory : public AddressSpace {
 public:
  Allocation* find(std::uint64_t address) override {
    const std::uint64_t index = (address + kStride / 2) / kStride - 1;
    return index < allocations_.size() ? &allocations_[index] : nullptr;
  }

  Allocation* allocate(Allocation::Kind kind, std::size_t size, int /*device*/) override {
    if (size > kMaxAllocationBytes) return nullptr;
    Allocation& allocation = allocations_.emplace_back();
    allocation.kind = kind;
    allocation.address = allocations_.size() * kStride;
    allocation.size = size;
    allocation.data = bytes_.emplace_back(size).data();
    allocation.written = ByteSet(size);
    return &allocation;
  }

  void release(Allocation& allocation) override { allocation.freed = true; }
  [[nodiscard]] bool reachable(const Allocation& /*allocation*/, int /*device*/) const override {
    return true;
  }
  [[nodiscard]] std::string name_of(const Allocation& allocation) const override {
    return allocation.name;
  }
  [[nodiscard]] SourceLine allocated_at(const Allocation& /*allocation*/) const override {
    return {};
  }
  [[nodiscard]] SourceLine freed_at(const Allocation& /*allocation*/) const override { return {}; }

 private:
  static constexpr std::size_t kMaxAllocationBytes = 1 << 20;
  static constexpr std::uint64_t kStride = std::uint64_t{1} << 33;

  std::deque<Allocation> allocations_;
  std::deque<std::vector<std::byte>> bytes_;
};

}  // namespace warpsim::test
