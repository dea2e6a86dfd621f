// Stream capture: work goes into a graph instead of running.
#pragma once

#include <cstdint>
#include <memory>
#include <thread>
#include <vector>

#include "runtime/graphs/graph.h"

namespace warpsim {

struct Event;
struct Stream;

struct Capture {
  cudaGraph_t graph = nullptr;
  std::uint64_t id = 0;
  cudaStreamCaptureMode mode = cudaStreamCaptureModeGlobal;
  std::thread::id thread;
  std::vector<Stream*> streams;  // the one that began it, then those that joined
  bool invalidated = false, ended = false;
};

// A place in a capture: new nodes come after these.
struct CapturePoint {
  std::shared_ptr<Capture> capture;
  Nodes nodes;

  explicit operator bool() const { return capture && !capture->ended; }
};

class Captures {
 public:
  explicit Captures(Graphs& graphs) : graphs_(graphs) {}

  void begin(Stream& stream, cudaStreamCaptureMode mode);
  cudaGraph_t end(Stream& stream);
  void add(Stream& stream, Node node);
  // The stream is being destroyed, or the device reset.
  void leave(Stream& stream);
  void abandon_on(int device);

  // For calls that no capture allows, and those such as cudaMalloc that its mode may forbid.
  void refuse_device_wait();
  void refuse_unsafe_call();

 private:
  void close(Capture& capture);

  Graphs& graphs_;
  std::vector<std::shared_ptr<Capture>> open_;
  std::uint64_t last_id_ = 0;
};

// A call into the stream has failed, so its capture, if any, lacks a node.
void spoil_capture(const Stream& stream);
// cudaStreamWaitEvent, where the stream or the event is part of a capture.
void capture_wait(Stream& stream, const Event& event);
// These fail, and invalidate the capture, if there is one.
void refuse_in_capture(const Stream& stream);
void refuse_wait_in_capture(const Stream& stream);
void refuse_wait_in_capture(const Event& event);
void refuse_default_stream_beside(const Stream& blocking);

}  // namespace warpsim
