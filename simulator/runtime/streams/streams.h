// Streams and events: what each piece of work must come after.
#pragma once

#include <array>
#include <map>
#include <memory>
#include <thread>
#include <vector>

#include "runtime/base/handles.h"
#include "runtime/streams/capture.h"
#include "runtime/work/queue.h"

namespace warpsim {

constexpr int kLeastPriority = 0, kGreatestPriority = -5;

struct Stream {
  int number = 0;  // 0 is a device's legacy default stream
  int device = 0;
  unsigned flags = cudaStreamDefault;
  int priority = kLeastPriority;
  std::map<int, cudaLaunchAttributeValue> attributes;
  WorkPtr last;
  CapturePoint capturing;

  [[nodiscard]] bool legacy() const { return number == 0; }
  [[nodiscard]] bool blocking() const { return (flags & cudaStreamNonBlocking) == 0; }
};

struct Event {
  int number = 0;
  int device = 0;
  unsigned flags = cudaEventDefault;
  WorkPtr record;
  CapturePoint captured;
};

class Streams {
 public:
  Streams(Context& context, Queue& queue, Captures& captures);

  // Null and the two special handles are default streams of the calling thread's device.
  Stream& operator[](cudaStream_t handle);
  Stream& legacy(int device) { return legacy_[device]; }
  cudaStream_t create(unsigned flags, int priority);
  void destroy(cudaStream_t handle);
  // Forgets the device's streams and events.
  void reset(int device);

  // What new work in the stream must come after.
  Works predecessors(const Stream& stream);
  // Issues the task, or adds it to the graph that the stream is capturing, and then returns null.
  WorkPtr submit(Stream& stream, TaskPtr task, Works also_after = {},
                 Trace trace = capture_trace());
  void launch(GraphExec& exec, Stream& stream);
  // All work in flight on the device.
  [[nodiscard]] Works work_on(int device) const;
  // Makes all later work on the device come after this.
  void fence(int device, const WorkPtr& work) { fences_[device] = work; }
  // The host waits. `wait` says for what.
  void wait_for(const Works& works, Operation wait);
  void wait_for(const WorkPtr& work);
  void wait_for_device(int device);

  Handles<cudaEvent_t, Event> events{"event"};
  int events_created = 0;

 private:
  std::shared_ptr<Stream> make(unsigned flags, int priority);

  Context& context_;
  Queue& queue_;
  Captures& captures_;
  std::array<Stream, kDeviceCount> legacy_;
  std::array<WorkPtr, kDeviceCount> fences_;
  Handles<cudaStream_t, Stream> created_{"stream"};
  std::map<std::pair<int, std::thread::id>, std::shared_ptr<Stream>> per_thread_;
  std::vector<std::shared_ptr<Stream>> blocking_;  // destroyed ones too, while they have work
  int streams_created_ = 0;
};

}  // namespace warpsim
