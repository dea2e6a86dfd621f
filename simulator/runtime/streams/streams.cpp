#include "runtime/streams/streams.h"

#include <algorithm>
#include <utility>

namespace warpsim {

Streams::Streams(Context& context, Queue& queue, Captures& captures)
    : context_(context), queue_(queue), captures_(captures) {
  for (int device = 0; device < kDeviceCount; ++device) legacy_[device].device = device;
}

Stream& Streams::operator[](cudaStream_t handle) {
  const Thread& thread = this_thread();
  if (handle == nullptr) handle = thread.default_stream;
  if (handle == cudaStreamLegacy) return legacy_[thread.device];
  if (handle != cudaStreamPerThread) return created_[handle];
  auto& stream = per_thread_[{thread.device, std::this_thread::get_id()}];
  if (!stream) stream = make(cudaStreamDefault, kLeastPriority);
  return *stream;
}

std::shared_ptr<Stream> Streams::make(unsigned flags, int priority) {
  const auto gone = [](const std::shared_ptr<Stream>& stream) {
    return stream.use_count() == 1 && !(stream->last && stream->last->in_flight);
  };
  blocking_.erase(std::remove_if(blocking_.begin(), blocking_.end(), gone), blocking_.end());
  auto stream = std::make_shared<Stream>();
  stream->number = ++streams_created_;
  stream->device = this_thread().device;
  stream->flags = flags;
  stream->priority = std::clamp(priority, kGreatestPriority, kLeastPriority);
  if (stream->blocking()) blocking_.push_back(stream);
  return stream;
}

cudaStream_t Streams::create(unsigned flags, int priority) {
  return created_.add(make(flags, priority));
}

void Streams::destroy(cudaStream_t handle) {
  captures_.leave(created_[handle]);
  created_.remove(handle);
}

void Streams::reset(int device) {
  captures_.abandon_on(device);
  created_.remove_on(device);
  events.remove_on(device);
}

Works Streams::predecessors(const Stream& stream) {
  Works works;
  const auto follow = [&](const WorkPtr& work) {
    if (work && (work->in_flight || work == stream.last)) works.push_back(work);
  };
  follow(stream.last);
  follow(fences_[stream.device]);
  if (stream.legacy()) {
    for (const auto& other : blocking_) {
      if (other->device != stream.device) continue;
      refuse_default_stream_beside(*other);
      follow(other->last);
    }
  } else if (stream.blocking()) {
    follow(legacy_[stream.device].last);
  }
  return works;
}

WorkPtr Streams::submit(Stream& stream, TaskPtr task, Works also_after, Trace trace) {
  if (stream.capturing) {
    captures_.add(stream, node_for(std::move(task), std::move(trace), {}));
    return nullptr;
  }
  for (WorkPtr& work : predecessors(stream)) also_after.push_back(std::move(work));
  return stream.last = queue_.issue(work_for(std::move(task), std::move(trace), stream.device,
                                             stream.number, std::move(also_after)));
}

void Streams::launch(GraphExec& exec, Stream& stream) {
  Works start = predecessors(stream);
  exec.take_memory();
  start.insert(start.end(), exec.last_launch.begin(), exec.last_launch.end());
  stream.last = exec.graph.issue(queue_, start, stream.device, stream.number);
  exec.last_launch = {stream.last};
}

Works Streams::work_on(int device) const {
  Works works = queue_.in_flight();
  const auto elsewhere = [&](const WorkPtr& work) {
    return work->device != device && work != fences_[device];
  };
  works.erase(std::remove_if(works.begin(), works.end(), elsewhere), works.end());
  return works;
}

void Streams::wait_for(const Works& works, Operation wait) {
  if (Timeline* timeline = context_.journal.timeline()) {
    WorkIds ids;
    for (const WorkPtr& work : works) ids.push_back(work->id);
    timeline->add_host_wait(wait, ids, capture_trace());
  }
  queue_.finish(works);
  context_.refuse_if_broken(wait.device);
}

void Streams::wait_for(const WorkPtr& work) {
  Operation wait;
  wait.device = work->device;
  wait.stream = work->stream;
  wait_for({work}, wait);
}

void Streams::wait_for_device(int device) {
  Operation wait;
  wait.device = device;
  wait_for(work_on(device), wait);
}

}  // namespace warpsim
