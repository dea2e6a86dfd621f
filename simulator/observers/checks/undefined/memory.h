// Follows undefined values into and out of memory. Shared and local memory may hold one; storing
// it to global memory, or printing it, is a fault.
//
// An element counts as undefined only if all its bytes are, so a struct's padding raises nothing.
#pragma once

#include "observers/checks/undefined/origins.h"
#include "observers/checks/undefined/registers.h"

namespace warpsim {

class MemoryTaints {
 public:
  MemoryTaints(Grid& grid, Origins& origins, RegisterTaints& registers)
      : grid_(grid), origins_(origins), registers_(registers) {}

  void on_load(const Request& request);
  void on_store(const Request& request);
  void on_atomic(const Request& request);

  // Copies and matrix instructions move data in several requests, with no register between.
  void start_transfer(Taint taint = {}) {
    transfer_ = taint;
    some_defined_ = false;
  }
  [[nodiscard]] Taint transferred() const { return transfer_; }
  // Whether all that was loaded since start_transfer() is undefined.
  [[nodiscard]] bool all_undefined() const { return transfer_ && !some_defined_; }

 private:
  Taint read(const Request& request, unsigned first_byte, unsigned bytes);
  Taint stored_by(const Request& request, std::size_t element);

  Grid& grid_;
  Origins& origins_;
  RegisterTaints& registers_;
  Taint transfer_;
  bool some_defined_ = false;
};

}  // namespace warpsim
