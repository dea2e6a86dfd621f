#include "runtime/buffers/copies.h"

#include <algorithm>
#include <array>

#include "report/fault_text.h"
#include "runtime/buffers/host_lifetime.h"
#include "runtime/work/tasks.h"

namespace warpsim {
namespace {

using Direction = Operation::Direction;

constexpr std::array kKindNames = {"cudaMemcpyHostToHost", "cudaMemcpyHostToDevice",
                                   "cudaMemcpyDeviceToHost", "cudaMemcpyDeviceToDevice"};

bool is(const Region& region, Allocation::Kind kind) {
  return region.buffer && region.buffer->kind == kind;
}

// For the recording and for waiting, managed memory counts as the device's.
bool device_side(const Region& region) {
  return region.on_device() || is(region, Allocation::Kind::kManaged);
}

bool same_place(const Region& a, const Region& b) {
  return a.address == b.address && a.row_pitch == b.row_pitch && a.slice_pitch == b.slice_pitch;
}

// Pinned and managed memory may stand on either side. A GPU refuses only pageable memory that is
// said to be the device's; the reference leaves the other contradictions undefined.
void check_direction(const Copy& copy) {
  const cudaMemcpyKind kind = copy.kind;
  if (kind == cudaMemcpyDefault) return;
  const auto contradicts = [](const Region& region, bool said_device) {
    return said_device ? !region.buffer : region.on_device();
  };
  const bool from_device = kind >= cudaMemcpyDeviceToHost;
  const bool to_device = kind == cudaMemcpyHostToDevice || kind == cudaMemcpyDeviceToDevice;
  if (!contradicts(copy.from, from_device) && !contradicts(copy.to, to_device)) return;

  const auto name = [](const Region& region) {
    return region.buffer ? label(*region.buffer) : "host memory";
  };
  const Modules& modules = copy.rt.modules;
  const char* remedy = "The order is (destination, source, bytes, direction).";
  if (modules.is_symbol(pointer_to(copy.to.address)) ||
      modules.is_symbol(pointer_to(copy.from.address))) {
    remedy =
        "Copy a __device__ or __constant__ variable with cudaMemcpyToSymbol or "
        "cudaMemcpyFromSymbol.";
  } else if (!copy.from.buffer && !copy.to.buffer) {
    remedy = "Pass a pointer from cudaMalloc: the pointer itself, not its address.";
  }
  Fault fault = host_fault("invalid-copy",
                           std::string("the copy says ") + kKindNames.at(kind) +
                               ", but goes from " + name(copy.from) + " to " + name(copy.to),
                           "", remedy);
  if ((from_device && !copy.from.buffer) || (to_device && !copy.to.buffer)) {
    fail(cudaErrorInvalidValue, fault);
  }
  fault.note = "CUDA returns no error, but promises nothing";
  copy.rt.report_here(fault);
}

// A GPU returns no error for this, and leaves the result undefined.
void check_overlap(const Copy& copy) {
  if (copy.to.buffer != copy.from.buffer || same_place(copy.to, copy.from)) return;
  const Footprint read = footprint_of(copy.from, copy.shape, AccessKind::kLoad);
  const Footprint written = footprint_of(copy.to, copy.shape, AccessKind::kStore);
  const std::optional<Conflict> conflict = find_conflict(read, written);
  if (!conflict) return;
  copy.rt.report_here(host_fault(
      "invalid-copy", "the copy's source and destination overlap in " + label(*copy.to.buffer),
      "bytes " + std::to_string(conflict->range.begin) + " to " +
          std::to_string(conflict->range.end - 1) + " are in both",
      "The result is undefined. Copy through a second buffer."));
}

// Padding and unused tails are copied back by right programs too: those become kPoison.
void check_written(const Copy& copy, const Work& work) {
  if (!copy.from.on_device() || copy.to.on_device() || copy.rt.journal.has_faults()) return;
  const Buffer& source = *copy.from.buffer;
  if (source.written.next(true, 0, source.size) != source.size) return;

  Fault fault = host_fault(
      "uninitialized", "the copy reads " + label(source) + ", which nothing has written",
      "copied to the host", "Check that a kernel ran, and that it wrote to this buffer.");
  fault.where = host_line(work.trace);
  fault.related = history(source);
  report_unless_raced(work, fault);
}

Operation copy_operation(const Copy& copy) {
  Operation operation = operation_of(Operation::Kind::kCopy);
  if (device_side(copy.from)) {
    operation.direction =
        device_side(copy.to) ? Direction::kDeviceToDevice : Direction::kDeviceToHost;
  } else {
    operation.direction = device_side(copy.to) ? Direction::kHostToDevice : Direction::kHostToHost;
  }
  operation.bytes = copy.shape.bytes();
  operation.pinned =
      is(copy.to, Allocation::Kind::kPinned) || is(copy.from, Allocation::Kind::kPinned);
  return operation;
}

Footprint copy_footprint(const Copy& copy) {
  Footprint footprint = footprint_of(copy.from, copy.shape, AccessKind::kLoad);
  for (Use& use : footprint_of(copy.to, copy.shape, AccessKind::kStore)) footprint.push_back(use);
  return footprint;
}

class CopyTask : public MemoryTask {
 public:
  explicit CopyTask(const Copy& copy, std::shared_ptr<void> staging = nullptr)
      : MemoryTask(copy_operation(copy), "the copy", copy_footprint(copy)),
        copy_(copy),
        staging_(std::move(staging)) {}

 protected:
  void act(const Work& work) const override {
    // Once the program has ended, its own memory may be gone.
    if (copy_.rt.exiting && !copy_.to.on_device()) return;
    check_written(copy_, work);
    copy(copy_.to, copy_.from, copy_.shape);
  }

  Copy copy_;

 private:
  std::shared_ptr<void> staging_;
};

// It uses pageable memory anew at each launch, so that must still be there.
class GraphCopyTask final : public CopyTask {
 public:
  explicit GraphCopyTask(const Copy& copy) : CopyTask(copy) {
    if (!copy.from.buffer) source_.emplace(copy.from.address);
    if (!copy.to.buffer) destination_.emplace(copy.to.address);
  }

  void prepare(Work& work) const override {
    CopyTask::prepare(work);
    if (source_) source_->look_at_stack();
    if (destination_) destination_->look_at_stack();
  }

  // A copy of several rows cannot change at all, nor can a stated direction.
  [[nodiscard]] bool can_replace(const Task& task) const override {
    const Copy& old = dynamic_cast<const GraphCopyTask&>(task).copy_;
    if (!may_become(old.shape, copy_.shape)) return false;
    if (rows_of(old.shape) > 1)
      return same_place(old.to, copy_.to) && same_place(old.from, copy_.from);
    return old.kind == copy_.kind || task.operation()->direction == operation()->direction;
  }

 private:
  void act(const Work& work) const override {
    if (is_gone(destination_, "destination", work)) return;
    if (is_gone(source_, "source", work)) return fill(copy_.to, copy_.shape, kPoison, 1);
    CopyTask::act(work);
  }

  bool is_gone(const std::optional<HostLifetime>& memory, const std::string& role,
               const Work& work) const {
    const std::optional<Trace> end = memory ? memory->ended_at() : std::nullopt;
    if (!end || copy_.rt.exiting) return end.has_value();
    Fault fault = host_fault(
        "invalid-pointer",
        "the " + role + " of a graph's copy is " +
            (memory->on_stack() ? "a local variable that is gone" : "host memory that was freed"),
        "the graph keeps the address, not the data",
        "Keep the memory until the graph's last launch has finished.");
    fault.where = host_line(work.trace);
    fault.related = {
        {host_line(*end), memory->on_stack() ? "its function has returned by now" : "freed"}};
    copy_.rt.journal.report(fault);
    return true;
  }

  mutable std::optional<HostLifetime> source_, destination_;
};

void check_position(const cudaPitchedPtr& pitched, const cudaPos& at, const cudaExtent& extent) {
  const auto refuse = [](cudaError_t code, const std::string& message) {
    fail(code, host_fault("invalid-copy", message, "",
                          "Widths, pitches and x are in bytes. ysize is the rows in one slice."));
  };
  if (extent.depth > 1 && extent.height > pitched.ysize) {
    refuse(cudaErrorInvalidPitchValue, counted(extent.height, "row") + " do not fit a ysize of " +
                                           std::to_string(pitched.ysize));
  }
  if (extent.height > 1 || extent.depth > 1)
    check_pitch({nullptr, pitched.pitch}, {extent.width}, cudaErrorInvalidPitchValue);
  if (pitched.pitch != 0 && at.x + extent.width > pitched.pitch) {
    refuse(cudaErrorInvalidValue, "the rows end at byte " + std::to_string(at.x + extent.width) +
                                      ", past a pitch of " + std::to_string(pitched.pitch));
  }
  if (pitched.ysize != 0 && at.y + extent.height > pitched.ysize) {
    refuse(cudaErrorInvalidValue, "the box ends at row " + std::to_string(at.y + extent.height) +
                                      ", past a ysize of " + std::to_string(pitched.ysize));
  }
}

Place place_of(const cudaPitchedPtr& pitched, const cudaPos& at, const cudaExtent& extent) {
  if (!Shape{extent.width, extent.height, extent.depth}.empty())
    check_position(pitched, at, extent);
  const std::size_t slice = pitched.pitch * pitched.ysize;
  return {pointer_to(address_of(pitched.ptr) + at.z * slice + at.y * pitched.pitch + at.x),
          pitched.pitch, slice};
}

const cudaMemcpy3DParms& without_arrays(const cudaMemcpy3DParms& parameters) {
  require(parameters.srcArray == nullptr && parameters.dstArray == nullptr,
          "the parameters name a CUDA array that was never created; start them as {}");
  return parameters;
}

}  // namespace

Copy::Copy(Runtime& rt, const Place& to_place, const Place& from_place, Shape shape,
           cudaMemcpyKind kind)
    : rt(rt), shape(shape), kind(kind) {
  if (shape.empty()) return;
  if (static_cast<unsigned>(kind) > cudaMemcpyDefault) {
    fail(cudaErrorInvalidMemcpyDirection,
         host_fault("invalid-copy", "the copy's direction is no cudaMemcpyKind", "", ""));
  }
  for (const Place& place : {to_place, from_place}) {
    if (rows_of(shape) > 1 || place.row_pitch != 0) {
      check_pitch(place, shape,
                  rows_of(shape) > 1 ? cudaErrorInvalidPitchValue : cudaErrorInvalidValue);
    }
  }
  from = checked_region(rt, from_place, shape, "the copy's source");
  to = checked_region(rt, to_place, shape, "the copy's destination");
  check_direction(*this);
  check_overlap(*this);
}

Copy::Copy(Runtime& rt, const cudaMemcpy3DParms& p)
    : Copy(rt, place_of(without_arrays(p).dstPtr, p.dstPos, p.extent),
           place_of(p.srcPtr, p.srcPos, p.extent),
           {p.extent.width, p.extent.height, p.extent.depth}, p.kind) {}

TaskPtr Copy::graph_task() const {
  require(!shape.empty(), "a graph's copy cannot be empty");
  return std::make_shared<GraphCopyTask>(*this);
}

// "API synchronization behavior" in the runtime's reference. A copy from pageable memory may return
// before its last bytes land; here it does not.
void Copy::run_sync() const {
  if (shape.empty()) return;
  Streams& streams = rt.streams;
  Stream& stream = streams[nullptr];
  refuse_wait_in_capture(stream);
  const bool within_devices = to.on_device() && from.on_device();
  const bool between_devices = within_devices && to.buffer->device != from.buffer->device;
  Works after;
  for (const Region* region : {&to, &from}) {
    if (!region->on_device()) continue;
    const int owner = region->buffer->device;
    if (!between_devices && owner == stream.device) continue;
    const Works works =
        between_devices ? streams.work_on(owner) : streams.predecessors(streams.legacy(owner));
    after.insert(after.end(), works.begin(), works.end());
  }
  const WorkPtr work = streams.submit(stream, std::make_shared<CopyTask>(*this), after);
  if (!within_devices) return streams.wait_for(work);
  for (const int owner : {to.buffer->device, from.buffer->device}) {
    if (between_devices || owner != stream.device) streams.fence(owner, work);
  }
}

void Copy::run_async(cudaStream_t handle) const {
  Streams& streams = rt.streams;
  Stream& stream = streams[handle];
  if (shape.empty()) return;
  const bool host_waits = !to.buffer || (!device_side(to) && !device_side(from));
  if (stream.capturing) {
    streams.submit(stream, graph_task());
    return;
  }
  if (host_waits || from.buffer) {
    const WorkPtr work = streams.submit(stream, std::make_shared<CopyTask>(*this));
    if (host_waits) streams.wait_for(work);
    return;
  }
  // Pageable memory is staged before the call returns, so the host may reuse it at once.
  const auto staging = std::make_shared<std::vector<std::byte>>(shape.bytes());
  Copy staged = *this;
  staged.from = {address_of(staging->data()), shape.width, shape.width * shape.height, nullptr};
  copy(staged.from, from, shape);
  streams.submit(stream, std::make_shared<CopyTask>(staged, staging));
}

}  // namespace warpsim
