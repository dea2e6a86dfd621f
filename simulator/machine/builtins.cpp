#include "machine/builtins.h"

#include <algorithm>
#include <cstring>

#include "machine/format.h"
#include "machine/stops.h"

namespace warpsim {
namespace {

using Outcome = LaunchResult::Outcome;

constexpr std::size_t kMaxStringBytes = std::size_t{1} << 20;

// One thread's call.
class Invocation {
 public:
  Invocation(const WarpContext& context, const Instruction& call, unsigned lane)
      : context_{context.registers, lane_bit(lane), context.warp},
        call_(call),
        lane_(lane),
        grid_(*context.warp.grid),
        frame_(*context.warp.frame),
        site_(frame_.function->calls[call.target]) {}

  void print() {
    if (argument(0) == 0) return give(-1);
    const std::uint64_t values = argument(1);
    const Formatted formatted = format_printf(
        read_string(argument(0)),
        [&](std::size_t offset, unsigned bytes) { return read(values + offset, bytes); },
        [&](std::uint64_t address) { return read_string(address); });
    if (grid_.request.print && !grid_.request.print(formatted.text)) {
      stop_output_flood(issuer());
    }
    grid_.announce(event::Print{issuer(), formatted});
    ++grid_.memory_version;  // a loop that prints is stopped by the limit on output
    give(std::min(formatted.arguments, Formatted::kMaxArguments));
  }

  void fail_assertion() {
    stop(issuer(), Outcome::kAssert,
         {"assert", "Assertion `" + read_string(argument(0)) + "` failed", "finds it false",
          "The kernel stops here, and every later CUDA call returns cudaErrorAssert."});
  }

  void allocate() {
    const Allocation* allocation =
        grid_.memory.allocate(Allocation::Kind::kHeap, argument(0), grid_.request.device);
    give(allocation != nullptr ? allocation->address : 0);
  }

  void release() {
    const std::uint64_t address = argument(0);
    if (address == 0) return;
    Allocation* allocation = grid_.memory.find(address);
    const bool from_malloc = allocation != nullptr && allocation->address == address &&
                             allocation->kind == Allocation::Kind::kHeap;
    if (from_malloc && !allocation->freed) {
      grid_.memory.release(*allocation);
    } else {
      grid_.announce(event::BadFree{issuer(), address, from_malloc});
    }
  }

 private:
  [[nodiscard]] Issuer issuer() const { return {context_.warp, call_, lane_}; }

  std::uint64_t argument(std::size_t index) {
    std::uint64_t value = 0;
    if (index >= site_.arguments.size()) return value;
    const LocalObject& object = site_.arguments[index];
    std::memcpy(&value, frame_.locals_of(lane_) + object.begin,
                std::min(sizeof value, object.end - object.begin));
    return value;
  }

  void give(std::uint64_t value) {
    for (const LocalObject& object : site_.results) {
      std::memcpy(frame_.locals_of(lane_) + object.begin, &value,
                  std::min(sizeof value, object.end - object.begin));
      grid_.announce(event::Passing{nullptr, 0, frame_, object.begin, object.end - object.begin,
                                    context_.mask});
    }
  }

  std::uint64_t read(std::uint64_t address, unsigned bytes) {
    Addresses addresses{};
    addresses[lane_] = address;
    Lanes<std::uint64_t> values{};
    load(context_, call_, addresses, bytes, values.data());
    std::uint64_t value = 0;
    std::memcpy(&value, reinterpret_cast<std::byte*>(values.data()) + std::size_t{lane_} * bytes,
                bytes);
    return value;
  }

  std::string read_string(std::uint64_t address) {
    if (address == 0) return "(null)";
    const Allocation* literal = grid_.memory.find(address);
    if (literal != nullptr && !literal->freed && literal->holds(address, 1)) {
      const char* text =
          reinterpret_cast<const char*>(literal->data) + (address - literal->address);
      return {text, strnlen(text, literal->address + literal->size - address)};
    }
    std::string text;
    while (text.size() < kMaxStringBytes) {
      const auto next = static_cast<char>(read(address + text.size(), 1));
      if (next == '\0') break;
      text += next;
    }
    return text;
  }

  WarpContext context_;
  const Instruction& call_;
  unsigned lane_;
  Grid& grid_;
  Frame& frame_;
  const Call& site_;
};

}  // namespace

void call_builtin(const std::string& name, const WarpContext& context, const Instruction& call) {
  void (Invocation::*builtin)() = nullptr;
  if (name == "vprintf") builtin = &Invocation::print;
  if (name == "__assertfail") builtin = &Invocation::fail_assertion;
  if (name == "malloc") builtin = &Invocation::allocate;
  if (name == "free") builtin = &Invocation::release;
  if (builtin == nullptr) {
    const bool nested = name.find("cuda") != std::string::npos;
    stop_unsupported(
        {context.warp, call, first_lane(context.mask)},
        (nested ? "the device-side runtime call `" : "a call of the undefined function `") +
            function_name(name) + "`");
  }
  for (const unsigned lane : EachLane(context.mask)) (Invocation(context, call, lane).*builtin)();
}

}  // namespace warpsim
