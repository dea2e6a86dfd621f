#include "machine/frames.h"

#include <algorithm>
#include <cstring>
#include <utility>

#include "decode/windows.h"
#include "machine/builtins.h"
#include "machine/meetings.h"
#include "machine/stops.h"

namespace warpsim {
namespace {

constexpr unsigned kMaxCallDepth = 1024;

Frame& make_frame(Grid& grid, const Function& function, Activity& activity) {
  Frame& frame = grid.frames.emplace_back();
  frame.function = &function;
  frame.activity = &activity;
  frame.number = grid.frames.size() - 1;
  frame.slots = std::make_unique<SlotStorage[]>(function.slots.size());
  frame.loops.resize(function.loops.size());
  frame.lane_stride = round_up(function.frame_bytes, alignof(std::max_align_t));
  frame.locals.resize(frame.lane_stride * kWarpSize);
  for (const Literal& literal : function.literals) {
    std::uint64_t bits = literal.bits;
    if (literal.base == Literal::Base::kFrame) bits += std::uint64_t{frame.number} << kFrameShift;
    if (literal.base == Literal::Base::kDynamicShared) {
      bits += grid.request.kernel->dynamic_shared_start;
    }
    if (function.slots[literal.slot].wide) {
      frame.registers().at<std::uint64_t>(literal.slot).fill(bits);
    } else {
      frame.registers().at<std::uint32_t>(literal.slot).fill(bits);
    }
  }
  return frame;
}

void leave(Frame& frame, LaneMask lanes) {
  frame.lanes &= ~lanes;
  if (frame.lanes != 0) return;
  frame.warp = nullptr;
  frame.activity->spare_frames.push_back(&frame);
}

void pass(Frame& from, const std::vector<LocalObject>& sources, Frame& to,
          const std::vector<LocalObject>& destinations, LaneMask lanes) {
  for (std::size_t i = 0; i < std::min(sources.size(), destinations.size()); ++i) {
    const LocalObject& source = sources[i];
    const LocalObject& destination = destinations[i];
    const std::size_t bytes =
        std::min(source.end - source.begin, destination.end - destination.begin);
    for (const unsigned lane : EachLane(lanes)) {
      std::memcpy(to.locals_of(lane) + destination.begin, from.locals_of(lane) + source.begin,
                  bytes);
    }
    to.warp->grid->announce(
        event::Passing{&from, source.begin, to, destination.begin, bytes, lanes});
  }
}

// Without the assembler's figure, a call takes at least its return address.
std::size_t stack_bytes_of(const Function& function, const LaunchRequest& request) {
  const std::size_t least = &function == request.kernel->entry ? 0 : sizeof(std::uint64_t);
  if (request.stack_frames == nullptr) return least;
  const auto found = request.stack_frames->find(function.mangled_name);
  return found != request.stack_frames->end() ? found->second : least;
}

// The driver makes room for any kernel without recursion. The far larger frames of a -G build say
// nothing about the program as it will be run.
bool overflows_stack(const Frame& frame) {
  if (frame.stack_bytes <= frame.warp->grid->request.stack_bytes || frame.function->module->debug) {
    return false;
  }
  for (const Frame* inner = &frame; inner != nullptr; inner = inner->caller) {
    for (const Frame* outer = inner->caller; outer != nullptr; outer = outer->caller) {
      if (inner->function == outer->function) return true;
    }
  }
  return false;
}

Callee& find_callee(const Issuer& issuer, std::uint64_t address) {
  if (Callee* callee = issuer.warp.grid->linker.callee_at(address)) return *callee;
  stop(issuer, LaunchResult::Outcome::kIllegalAddress,
       {"invalid-pointer", "call through a pointer that is not a device function's",
        "calls " + hex(address),
        "Take a __device__ function's address in device code. An object with virtual functions "
        "must be constructed there too."});
}

}  // namespace

Frame& enter(Warp& warp, const Function& function, LaneMask lanes, const Instruction* call) {
  Grid& grid = *warp.grid;
  Activity& activity = grid.activities[&function];
  if (activity.sites.empty()) {
    activity.sites.resize(function.code.size());
    activity.first_site = std::exchange(grid.sites, grid.sites + function.code.size());
    activity.stack_bytes = stack_bytes_of(function, grid.request);
  }
  if (activity.spare_frames.empty()) {
    activity.spare_frames.push_back(&make_frame(grid, function, activity));
  }
  Frame& frame = *activity.spare_frames.back();
  activity.spare_frames.pop_back();
  frame.warp = &warp;
  frame.caller = call != nullptr ? warp.frame : nullptr;
  frame.call = call;
  frame.depth = call != nullptr ? warp.frame->depth + 1 : 0;
  frame.stack_bytes = activity.stack_bytes + (call != nullptr ? warp.frame->stack_bytes : 0);
  frame.lanes = lanes;
  for (LoopWatch& watch : frame.loops) watch.restart();
  grid.announce(event::Entry{frame});
  return frame;
}

void call(Warp& warp, const Path& path) {
  Grid& grid = *warp.grid;
  Frame& caller = *path.frame;
  const Instruction& instruction = path.instruction();
  const Call& site = caller.function->calls[instruction.target];
  const Addresses& addresses = caller.registers().at<std::uint64_t>(instruction.in[0]);
  const Issuer issuer{warp, instruction, first_lane(path.lanes)};
  check_budget(issuer);
  if (caller.depth >= kMaxCallDepth || grid.frames.size() + kWarpSize >= kMaxFrames) {
    stop_deep_recursion(issuer, caller.depth);
  }
  for (LaneMask rest = path.lanes; rest != 0;) {
    const std::uint64_t address = addresses[first_lane(rest)];
    LaneMask lanes = 0;
    for (const unsigned lane : EachLane(rest)) {
      if (addresses[lane] == address) lanes |= lane_bit(lane);
    }
    rest &= ~lanes;
    Callee& callee = find_callee({warp, instruction, first_lane(lanes)}, address);
    if (!callee.text->is_defined) {
      call_builtin(callee.text->name, {caller.registers(), lanes, warp}, instruction);
      warp.paths.push_back({&caller, path.pc + 1, lanes});
      continue;
    }
    const Function& function = grid.linker.decode(callee);
    Frame& frame = enter(warp, function, lanes, &instruction);
    if (overflows_stack(frame)) {
      stop_stack_overflow({warp, instruction, first_lane(lanes)}, frame.depth);
    }
    pass(caller, site.arguments, frame, function.parameters, lanes);
    warp.paths.push_back({&frame, 0, lanes});
  }
}

void return_from(Warp& warp, const Path& path) {
  Frame& frame = *path.frame;
  if (frame.caller == nullptr) {
    exit_threads(warp, path);
    return;
  }
  const Call& site = frame.caller->function->calls[frame.call->target];
  pass(frame, frame.function->results, *frame.caller, site.results, path.lanes);
  warp.paths.push_back({frame.caller, frame.call->pc + 1, path.lanes});
  leave(frame, path.lanes);
}

void leave_all_frames(const Path& path) {
  for (Frame* frame = path.frame; frame != nullptr; frame = frame->caller) {
    leave(*frame, path.lanes);
  }
}

void exit_threads(Warp& warp, const Path& path) {
  leave_all_frames(path);
  warp.live &= ~path.lanes;
  warp.block->live_threads -= lane_count(path.lanes);
  stop_waiting_for_exited(warp);
}

}  // namespace warpsim
