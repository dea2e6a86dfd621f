// Global memory, as a running kernel needs it.
#pragma once

#include <cstddef>
#include <cstdint>
#include <string>

#include "machine/memory/allocation.h"

namespace warpsim {

class AddressSpace {
 public:
  virtual ~AddressSpace() = default;

  // The allocation, live or freed, that holds the address or that the address has overrun: each
  // has a wide empty margin on both sides. Null for an ordinary host address.
  virtual Allocation* find(std::uint64_t address) = 0;
  // Unwritten memory on `device`, or null when the limit on simulated memory is reached.
  virtual Allocation* allocate(Allocation::Kind kind, std::size_t size, int device) = 0;
  virtual void release(Allocation& allocation) = 0;
  // Whether kernels on `device` may touch it: their own memory, the host's, or an enabled peer's.
  [[nodiscard]] virtual bool reachable(const Allocation& allocation, int device) const = 0;
  // The variable's name, or for `cudaMalloc(&d_out, ...)` "d_out" where the source shows it;
  // else empty.
  [[nodiscard]] virtual std::string name_of(const Allocation& allocation) const = 0;
  [[nodiscard]] virtual SourceLine allocated_at(const Allocation& allocation) const = 0;
  [[nodiscard]] virtual SourceLine freed_at(const Allocation& allocation) const = 0;
};

}  // namespace warpsim
