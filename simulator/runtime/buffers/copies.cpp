#include "runtime/buffers/copies.h"

#include <algorithm>
#include <array>

#include "report/fault_text.h"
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

void check_pitch(const Place& place, Shape shape, cudaError_t code) {
  if (shape.height * shape.depth <= 1 || place.row_pitch >= shape.width) return;
  fail(code, host_fault("invalid-copy",
                        "rows of " + counted(shape.width, "byte") + " do not fit a pitch of " +
                            std::to_string(place.row_pitch),
                        "", "Widths and pitches are both in bytes; heights are in rows."));
}

// For a mistake that a GPU lets pass.
void report_and_go_on(Journal& journal, Fault fault) {
  fault.where = host_line(capture_trace());
  journal.report(fault);
}

// Pinned and managed memory may stand on either side. A GPU refuses only pageable memory that is
// said to be the device's; the reference leaves the other contradictions undefined.
void check_direction(const Copy& copy, cudaMemcpyKind kind) {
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
  report_and_go_on(copy.rt.journal, fault);
}

// A GPU returns no error for this, and leaves the result undefined.
void check_overlap(const Copy& copy) {
  const auto [low, high] = std::minmax(copy.to.address, copy.from.address);
  if (!copy.to.buffer || low == high || high - low >= copy.shape.width) return;
  report_and_go_on(
      copy.rt.journal,
      host_fault("invalid-copy",
                 "the copy's source and destination overlap in " + label(*copy.to.buffer),
                 counted(copy.shape.width - (high - low), "byte") + " are in both",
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

TaskPtr copy_task(const Copy& copy, const std::shared_ptr<void>& staging) {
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
  Footprint footprint = footprint_of(copy.from, copy.shape, AccessKind::kLoad);
  for (Use& use : footprint_of(copy.to, copy.shape, AccessKind::kStore)) footprint.push_back(use);
  return memory_task(operation, "the copy", footprint, [copy, staging](const Work& work) {
    // Once the program has ended, its own memory may be gone.
    if (copy.shape.empty() || (copy.rt.exiting && !copy.to.on_device())) return;
    check_written(copy, work);
    warpsim::copy(copy.to, copy.from, copy.shape);
  });
}

Place place_of(const cudaPitchedPtr& pitched, const cudaPos& at) {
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
    : rt(rt), shape(shape) {
  if (static_cast<unsigned>(kind) > cudaMemcpyDefault) {
    fail(cudaErrorInvalidMemcpyDirection,
         host_fault("invalid-copy", "the copy's direction is no cudaMemcpyKind", "", ""));
  }
  if (shape.empty()) return;
  check_pitch(to_place, shape, cudaErrorInvalidPitchValue);
  check_pitch(from_place, shape, cudaErrorInvalidPitchValue);
  from = checked_region(rt, from_place, shape, "the copy's source");
  to = checked_region(rt, to_place, shape, "the copy's destination");
  check_direction(*this, kind);
  check_overlap(*this);
}

Copy::Copy(Runtime& rt, const cudaMemcpy3DParms& p)
    : Copy(rt, place_of(without_arrays(p).dstPtr, p.dstPos), place_of(p.srcPtr, p.srcPos),
           {p.extent.width, p.extent.height, p.extent.depth}, p.kind) {}

TaskPtr Copy::task() const { return copy_task(*this, nullptr); }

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
  const WorkPtr work = streams.submit(stream, task(), after);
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
  if (stream.capturing || host_waits || from.buffer) {
    const WorkPtr work = streams.submit(stream, task());
    if (work && host_waits) streams.wait_for(work);
    return;
  }
  // Pageable memory is staged before the call returns, so the host may reuse it at once.
  const auto staging = std::make_shared<std::vector<std::byte>>(shape.bytes());
  Copy staged = *this;
  staged.from = {address_of(staging->data()), shape.width, shape.width * shape.height, nullptr};
  copy(staged.from, from, shape);
  streams.submit(stream, copy_task(staged, staging));
}

Fill::Fill(Runtime& rt, const Place& place, Shape shape, std::uint32_t value, unsigned value_bytes)
    : rt(rt), shape(shape), value(value), value_bytes(value_bytes) {
  check_pitch(place, shape, cudaErrorInvalidValue);
  to = device_region(rt, place, shape, "the memset's destination");
}

TaskPtr Fill::task() const {
  Operation operation = operation_of(Operation::Kind::kMemset);
  operation.bytes = shape.bytes();
  return memory_task(operation, "the memset", footprint_of(to, shape, AccessKind::kStore),
                     [self = *this](const Work&) {
                       if (!self.shape.empty())
                         fill(self.to, self.shape, self.value, self.value_bytes);
                     });
}

void Fill::run_sync() const {
  if (shape.empty()) return;
  Streams& streams = rt.streams;
  refuse_wait_in_capture(streams[nullptr]);
  const WorkPtr work = streams.submit(streams[nullptr], task());
  if (!to.on_device()) streams.wait_for(work);
}

void Fill::run_async(cudaStream_t handle) const {
  Stream& stream = rt.streams[handle];
  if (!shape.empty()) rt.streams.submit(stream, task());
}

}  // namespace warpsim
