// Streams and events.
#include <algorithm>
#include <utility>

#include "report/fault_text.h"
#include "runtime/host/entry.h"
#include "runtime/work/tasks.h"

using namespace warpsim;

namespace {

// What the host waits for when it waits for a stream or an event.
struct Wait {
  Wait(Runtime& rt, const Stream& stream) : rt(rt) {
    refuse_wait_in_capture(stream);
    if (stream.legacy()) {
      works = rt.streams.predecessors(stream);
    } else if (stream.last) {
      works = {stream.last};
    }
    operation.device = stream.device;
    operation.stream = stream.number;
  }

  Wait(Runtime& rt, const Event& event) : rt(rt) {
    refuse_wait_in_capture(event);
    if (event.record) works = {event.record};
    operation.device = event.device;
    operation.stream = event.record ? event.record->stream : 0;
    operation.event = event.number;
  }

  void block() const {
    rt.captures.refuse_unsafe_call();
    rt.streams.wait_for(works, operation);
  }

  // The first time it says "not ready", as a GPU may. The next time, the work is done.
  void poll() const {
    rt.captures.refuse_unsafe_call();
    bool first_time = false;
    for (const WorkPtr& work : works) {
      first_time |= work->state != Work::State::kDone && !std::exchange(work->polled, true);
    }
    if (first_time) decline(cudaErrorNotReady);
    if (rt.queue.run_early(works)) return block();
    rt.idle_runner.hurry();
    decline(cudaErrorNotReady);
  }

  Runtime& rt;
  Works works;
  Operation operation;
};

cudaError_t create_stream(const char* call, cudaStream_t* stream, unsigned flags, int priority) {
  return api_call(call, [&](Runtime& rt) {
    cudaStream_t& result = pointee(stream);
    require((flags & ~cudaStreamNonBlocking) == 0, "there is no such flag");
    result = rt.streams.create(flags, priority);
  });
}

cudaError_t create_event(const char* call, cudaEvent_t* event, unsigned flags) {
  return api_call(call, [&](Runtime& rt) {
    constexpr unsigned kKnown =
        cudaEventBlockingSync | cudaEventDisableTiming | cudaEventInterprocess;
    cudaEvent_t& result = pointee(event);
    require((flags & ~kKnown) == 0, "there is no such flag");
    require((flags & cudaEventInterprocess) == 0 || (flags & cudaEventDisableTiming) != 0,
            "cudaEventInterprocess needs cudaEventDisableTiming");
    result = rt.streams.events.add(std::make_shared<Event>(
        Event{rt.streams.events_created++, this_thread().device, flags, nullptr, {}}));
  });
}

TaskPtr event_task(Operation::Kind kind, const Event& event) {
  Operation operation = operation_of(kind);
  operation.event = event.number;
  return std::make_shared<Task>(operation);
}

void record(Streams& streams, Event& event, Stream& stream) {
  if (event.device != stream.device) {
    fail(cudaErrorInvalidResourceHandle, "the event and the stream belong to different devices",
         "Create each device's events while that device is current.");
  }
  event.captured = stream.capturing ? stream.capturing : CapturePoint();
  if (stream.capturing) return;
  event.record = streams.submit(stream, event_task(Operation::Kind::kEventRecord, event));
}

void refuse_external(unsigned flags, const Stream& stream) {
  require(flags <= 1, "there is no such flag");
  if (flags == 0) return;
  if (!stream.capturing)
    fail(cudaErrorIllegalState, "the external flag is for a stream being captured");
  unsupported("the simulator's graphs have no event nodes", "Record and wait outside the graph.");
}

bool is_for_streams(cudaLaunchAttributeID id) {
  return id == cudaLaunchAttributeAccessPolicyWindow ||
         id == cudaLaunchAttributeSynchronizationPolicy || id == cudaLaunchAttributePriority ||
         id == cudaLaunchAttributeMemSyncDomainMap || id == cudaLaunchAttributeMemSyncDomain;
}

void check_window(const cudaAccessPolicyWindow& window) {
  require(window.hitRatio >= 0 && window.hitRatio <= 1, "hitRatio must be from 0 to 1");
  require(window.missProp != cudaAccessPropertyPersisting, "missProp cannot be persisting");
}

void check_timed(const Event& event) {
  refuse_wait_in_capture(event);
  if (!event.record) fail(cudaErrorInvalidResourceHandle, "an event was never recorded");
  if ((event.flags & cudaEventDisableTiming) != 0) {
    fail(cudaErrorInvalidResourceHandle, "an event was created with cudaEventDisableTiming");
  }
}

[[noreturn]] void refuse_unfinished(const Event& event) {
  Fault fault = host_fault("missing-sync", "the time is read before the event has happened", "",
                           "Call cudaEventSynchronize on the later event first.");
  fault.related = {{host_line(event.record->trace), "the record only joins the stream's queue"}};
  fail(cudaErrorNotReady, fault);
}

}  // namespace

cudaError_t cudaStreamCreate(cudaStream_t* stream) {
  return create_stream(__func__, stream, cudaStreamDefault, kLeastPriority);
}

cudaError_t cudaStreamCreateWithFlags(cudaStream_t* stream, unsigned flags) {
  return create_stream(__func__, stream, flags, kLeastPriority);
}

cudaError_t cudaStreamCreateWithPriority(cudaStream_t* stream, unsigned flags, int priority) {
  return create_stream(__func__, stream, flags, priority);
}

cudaError_t cudaStreamDestroy(cudaStream_t stream) {
  return api_call(__func__, [&](Runtime& rt) { rt.streams.destroy(stream); });
}

cudaError_t cudaStreamSynchronize(cudaStream_t stream) {
  return api_call(__func__, [&](Runtime& rt) { Wait(rt, rt.streams[stream]).block(); });
}

cudaError_t cudaStreamQuery(cudaStream_t stream) {
  return api_call(__func__, [&](Runtime& rt) { Wait(rt, rt.streams[stream]).poll(); });
}

cudaError_t cudaStreamWaitEvent(cudaStream_t stream_handle, cudaEvent_t event_handle,
                                unsigned flags) {
  return api_call(__func__, [&](Runtime& rt) {
    Stream& stream = rt.streams[stream_handle];
    const Event& event = rt.streams.events[event_handle];
    refuse_external(flags, stream);
    if (stream.capturing || event.captured) return capture_wait(stream, event);
    rt.streams.submit(stream, event_task(Operation::Kind::kEventWait, event),
                      Wait(rt, event).works);
  });
}

cudaError_t cudaDeviceGetStreamPriorityRange(int* least, int* greatest) {
  return api_call(__func__, [&](Runtime&) {
    if (least != nullptr) *least = kLeastPriority;
    if (greatest != nullptr) *greatest = kGreatestPriority;
  });
}

cudaError_t cudaStreamGetPriority(cudaStream_t stream, int* priority) {
  return api_call(__func__, [&](Runtime& rt) { pointee(priority) = rt.streams[stream].priority; });
}

cudaError_t cudaStreamGetFlags(cudaStream_t stream, unsigned* flags) {
  return api_call(__func__, [&](Runtime& rt) {
    refuse_in_capture(rt.streams[stream]);
    pointee(flags) = rt.streams[stream].flags;
  });
}

cudaError_t cudaStreamGetId(cudaStream_t handle, unsigned long long* id) {
  return api_call(__func__, [&](Runtime& rt) {
    const Stream& stream = rt.streams[handle];
    pointee(id) = 1ULL + stream.device + std::uint64_t{kDeviceCount} * stream.number;
  });
}

WARPSIM_EXPORT cudaError_t cudaStreamGetDevice(cudaStream_t stream, int* device) {
  return api_call(__func__, [&](Runtime& rt) { pointee(device) = rt.streams[stream].device; });
}

// A stream's attributes are hints, such as what to keep in the L2 cache.
cudaError_t cudaStreamSetAttribute(cudaStream_t stream, cudaLaunchAttributeID id,
                                   const cudaLaunchAttributeValue* value) {
  return api_call(__func__, [&](Runtime& rt) {
    Stream& target = rt.streams[stream];
    require(is_for_streams(id), "only a launch has that attribute");
    if (id == cudaLaunchAttributeAccessPolicyWindow)
      check_window(pointee(value).accessPolicyWindow);
    if (id == cudaLaunchAttributePriority)
      target.priority = std::clamp(pointee(value).priority, kGreatestPriority, kLeastPriority);
    target.attributes[id] = pointee(value);
  });
}

cudaError_t cudaStreamGetAttribute(cudaStream_t stream, cudaLaunchAttributeID id,
                                   cudaLaunchAttributeValue* value) {
  return api_call(__func__, [&](Runtime& rt) {
    pointee(value) = rt.streams[stream].attributes[id];
    if (id == cudaLaunchAttributePriority) value->priority = rt.streams[stream].priority;
  });
}

cudaError_t cudaEventCreate(cudaEvent_t* event) {
  return create_event(__func__, event, cudaEventDefault);
}

cudaError_t cudaEventCreateWithFlags(cudaEvent_t* event, unsigned flags) {
  return create_event(__func__, event, flags);
}

cudaError_t cudaEventDestroy(cudaEvent_t event) {
  return api_call(__func__, [&](Runtime& rt) { rt.streams.events.remove(event); });
}

cudaError_t cudaEventRecord(cudaEvent_t event, cudaStream_t stream) {
  return api_call(__func__, [&](Runtime& rt) {
    record(rt.streams, rt.streams.events[event], rt.streams[stream]);
  });
}

cudaError_t cudaEventRecordWithFlags(cudaEvent_t event, cudaStream_t stream, unsigned flags) {
  return api_call(__func__, [&](Runtime& rt) {
    refuse_external(flags, rt.streams[stream]);
    record(rt.streams, rt.streams.events[event], rt.streams[stream]);
  });
}

cudaError_t cudaEventSynchronize(cudaEvent_t event) {
  return api_call(__func__, [&](Runtime& rt) { Wait(rt, rt.streams.events[event]).block(); });
}

cudaError_t cudaEventQuery(cudaEvent_t event) {
  return api_call(__func__, [&](Runtime& rt) { Wait(rt, rt.streams.events[event]).poll(); });
}

#undef cudaEventElapsedTime
WARPSIM_EXPORT cudaError_t cudaEventElapsedTime(float* ms, cudaEvent_t start_handle,
                                                cudaEvent_t stop_handle) {
  return api_call(__func__, [&](Runtime& rt) {
    float& result = pointee(ms);
    const Event& start = rt.streams.events[start_handle];
    const Event& stop = rt.streams.events[stop_handle];
    check_timed(start);
    check_timed(stop);
    if (start.device != stop.device) {
      fail(cudaErrorInvalidResourceHandle, "the events belong to different devices");
    }
    // Programs wait for the later event, and rightly take an earlier one to be over too.
    if (stop.record->in_flight) refuse_unfinished(stop);
    if (start.record->id > stop.record->id && start.record->in_flight) refuse_unfinished(start);
    if (!rt.queue.run_early({start.record})) refuse_unfinished(start);
    result = static_cast<float>((stop.record->end_time - start.record->end_time) / 1e6);
    if (rt.settings.estimates()) rt.journal.events_timed(rt.settings.gpu.id);
  });
}

// As CUDA 12.8's header names it.
WARPSIM_EXPORT cudaError_t cudaEventElapsedTime_v2(float* ms, cudaEvent_t start, cudaEvent_t stop) {
  return cudaEventElapsedTime(ms, start, stop);
}
