#include "runtime/buffers/fills.h"

#include <string>

#include "report/fault_text.h"
#include "runtime/work/tasks.h"

namespace warpsim {
namespace {

Region region_to_fill(Runtime& rt, const Place& place, Shape shape) {
  if (!shape.empty() && rows_of(shape) > 1) check_pitch(place, shape, cudaErrorInvalidValue);
  if (!shape.empty() && shape.depth > 1 && place.slice_pitch / place.row_pitch < shape.height) {
    fail(cudaErrorInvalidValue,
         host_fault("invalid-copy",
                    counted(shape.height, "row") + " do not fit a ysize of " +
                        std::to_string(place.slice_pitch / place.row_pitch),
                    "", "ysize is the rows in one slice."));
  }
  return device_region(rt, place, shape, "the memset's destination");
}

// A value such as 0x3f3f3f3f, whose bytes are all alike, does give what it says.
void check_is_byte(Context& context, int value) {
  const auto bits = static_cast<std::uint32_t>(value);
  const std::uint32_t byte = bits & 0xff;
  if ((value >= INT8_MIN && value <= UINT8_MAX) || bits == byte * 0x0101 ||
      bits == byte * 0x01010101) {
    return;
  }
  context.report_here(host_fault(
      "misuse", this_thread().call + (" sets bytes, and " + std::to_string(value) + " is not one"),
      "every byte becomes " + std::to_string(byte),
      "The order is (pointer, value, bytes). To fill with an int or a float, use a kernel or "
      "thrust::fill."));
}

Operation fill_operation(Shape shape) {
  Operation operation = operation_of(Operation::Kind::kMemset);
  operation.bytes = shape.bytes();
  return operation;
}

class FillTask final : public MemoryTask {
 public:
  explicit FillTask(const Fill& fill)
      : MemoryTask(fill_operation(fill.shape), "the memset",
                   footprint_of(fill.to, fill.shape, AccessKind::kStore)),
        fill_(fill) {}

  [[nodiscard]] bool can_replace(const Task& old) const override {
    return may_become(dynamic_cast<const FillTask&>(old).fill_.shape, fill_.shape);
  }

 private:
  void act(const Work& /*work*/) const override {
    fill(fill_.to, fill_.shape, fill_.value, fill_.value_bytes);
  }

  Fill fill_;
};

}  // namespace

Fill::Fill(Runtime& rt, const Place& to, Shape shape, int value)
    : rt(rt), to(region_to_fill(rt, to, shape)), shape(shape), value(value) {
  check_is_byte(rt, value);
}

Fill::Fill(Runtime& rt, const cudaMemsetParams& p)
    : rt(rt), shape{p.width * p.elementSize, p.height}, value(p.value), value_bytes(p.elementSize) {
  require(value_bytes == 1 || value_bytes == 2 || value_bytes == 4,
          "an element takes 1, 2 or 4 bytes");
  require(!shape.empty(), "the width and the height must be at least 1");
  require(address_of(p.dst) % value_bytes == 0, "the destination is not aligned to an element");
  to = region_to_fill(rt, {p.dst, p.pitch}, shape);
  if (value_bytes == 1) check_is_byte(rt, static_cast<int>(value));
}

TaskPtr Fill::task() const { return std::make_shared<FillTask>(*this); }

void Fill::run_sync() const {
  if (shape.empty()) return;
  Stream& stream = rt.streams[nullptr];
  refuse_wait_in_capture(stream);
  const WorkPtr work = rt.streams.submit(stream, task());
  if (!to.on_device()) rt.streams.wait_for(work);
}

void Fill::run_async(cudaStream_t handle) const {
  Stream& stream = rt.streams[handle];
  if (!shape.empty()) rt.streams.submit(stream, task());
}

}  // namespace warpsim
