// Runs a few lines of PTX on the machine, with no runtime.
#pragma once

#include <cstring>
#include <memory>
#include <string>
#include <vector>

#include "heap_memory.h"
#include "machine/launch.h"
#include "ptx/parser.h"

namespace warpsim::test {

// A kernel of 64 threads in each block. Its body starts on line kFirstLine, with the thread's index
// in %t and in the grid in %r0, the block's in %b, a buffer of words in %buffer and the thread's
// own word in %own.
class Trial {
 public:
  static constexpr unsigned kFirstLine = 7, kThreads = 64;

  Trial(const std::string& body, unsigned blocks)
      : program_({std::make_shared<const ptx::Module>(ptx::parse(kStart + body + "\n}"))}, memory,
                 0),
        buffer_(
            *memory.allocate(Allocation::Kind::kDevice, std::size_t{4} * kThreads * blocks, 0)) {
    request.kernel = program_.kernel("k");
    request.grid = {blocks, 1, 1};
    request.block = {kThreads, 1, 1};
    request.resident_blocks = 8;
    request.instruction_limit = 10'000'000;
    request.parameters.resize(sizeof buffer_.address);
    std::memcpy(request.parameters.data(), &buffer_.address, sizeof buffer_.address);
  }

  LaunchResult run(const std::vector<Observer*>& observers = {}) {
    return run_launch(request, memory, observers);
  }
  void clear_buffer() { buffer_.written.insert(0, buffer_.size); }
  [[nodiscard]] const Allocation& buffer() const { return buffer_; }
  [[nodiscard]] std::vector<std::uint32_t> words() const {
    std::vector<std::uint32_t> words(buffer_.size / 4);
    std::memcpy(words.data(), buffer_.data, buffer_.size);
    return words;
  }

  HeapMemory memory;
  LaunchRequest request;

 private:
  static constexpr const char* kStart = R"(.version 8.0
    .target sm_80
    .entry k(.param .u64 p) {
    .reg .b32 %t, %b, %r<4>; .reg .b64 %buffer, %own; .reg .pred %p; .shared .u32 cell;
    ld.param.u64 %buffer, [p]; mov.u32 %t, %tid.x; mov.u32 %b, %ctaid.x;
    mad.lo.u32 %r0, %b, 64, %t; mad.wide.u32 %own, %r0, 4, %buffer;
  )";

  Program program_;
  Allocation& buffer_;
};

}  // namespace warpsim::test
