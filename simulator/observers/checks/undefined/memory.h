// Follows undefined values into and out of memory. Shared and local memory may hold one; storing
// it to global memory, or printing it, is a fault.
//
// An element counts as undefined only if all its bytes are, so a struct's padding raises nothing.
#pragma once

#include <vector>

#include "observers/checks/undefined/origins.h"
#include "observers/checks/undefined/registers.h"

namespace warpsim {

class MemoryTaints {
 public:
  MemoryTaints(Watch& watch, Origins& origins, RegisterTaints& registers)
      : watch_(watch), origins_(origins), registers_(registers) {}

  void on_block_start(const Block& block);
  void on_entry(const Frame& frame);
  void on_passing(const event::Passing& passing);

  void on_load(const Request& request);
  void on_store(const Request& request);
  void on_atomic(const Request& request);

  // Copies and matrix instructions move data in several requests, with no register between. The
  // stores that follow get `taint`, and that of the loads that follow.
  void start_transfer(Taint taint = {}) { parts_.assign(1, {taint}); }
  void before_meeting(const Warp& warp, const Instruction& instruction);
  void after_meeting(const Warp& warp, const Instruction& instruction);
  // Returns the taint of the data, which lands later.
  Taint on_copy_issue(const event::CopyIssue& issue);

 private:
  // What has been loaded for one Request::part.
  struct Part {
    [[nodiscard]] Taint if_all_undefined() const { return some_defined ? Taint{} : taint; }

    Taint taint;
    bool some_defined = false;
  };

  Part& part(std::size_t index) {
    if (index >= parts_.size()) parts_.resize(index + 1);
    return parts_[index];
  }
  ByteSet* defined_bytes(const Target& target);
  OriginId* local_origins(const Target& target, std::size_t offset);
  bool surely_defined(const Request& request);
  OriginId origin_at(const Target& target, std::size_t offset, unsigned bytes);
  void set_origin(const Target& target, std::size_t offset, std::size_t bytes, OriginId origin);
  void write(const Request& request, unsigned first_byte, unsigned bytes, Taint taint);
  void load_undefined(const Request& request);
  Taint read(const Request& request, unsigned first_byte, unsigned bytes);
  Taint stored_by(const Request& request, std::size_t element);

  Watch& watch_;
  Origins& origins_;
  RegisterTaints& registers_;
  std::vector<Part> parts_;
};

}  // namespace warpsim
