#include "runtime/streams/capture.h"
#include "runtime/streams/streams.h"

#include <algorithm>
#include <set>
#include <utility>

namespace warpsim {
namespace {

constexpr const char* kMoveItOut =
    "Move the call before cudaStreamBeginCapture or after cudaStreamEndCapture.";

[[noreturn]] void invalidate(Capture& capture, cudaError_t code, const std::string& reason,
                             const std::string& remedy) {
  capture.invalidated = true;
  fail(code, reason, remedy);
}

// Whether every node leads to the end of the stream that began the capture.
bool all_joined(Graph& graph, Nodes frontier) {
  std::set<cudaGraphNode_t> reached;
  while (!frontier.empty()) {
    cudaGraphNode_t handle = frontier.back();
    frontier.pop_back();
    if (!reached.insert(handle).second) continue;
    const Nodes& after = graph.node(handle).after;
    frontier.insert(frontier.end(), after.begin(), after.end());
  }
  return reached.size() == graph.nodes.size();
}

}  // namespace

void Captures::begin(Stream& stream, cudaStreamCaptureMode mode) {
  require(static_cast<unsigned>(mode) <= cudaStreamCaptureModeRelaxed, "there is no such mode");
  if (stream.legacy()) {
    fail(cudaErrorStreamCaptureUnsupported, "the default stream cannot be captured",
         "Capture a stream from cudaStreamCreate.");
  }
  if (stream.capturing) fail(cudaErrorIllegalState, "the stream is being captured already");
  cudaGraph_t graph = graphs_.graphs.add(std::make_shared<Graph>());
  open_.push_back(std::make_shared<Capture>(
      Capture{graph, ++last_id_, mode, std::this_thread::get_id(), {&stream}}));
  stream.capturing = {open_.back(), {}};
}

cudaGraph_t Captures::end(Stream& stream) {
  if (!stream.capturing) fail(cudaErrorIllegalState, "the stream is not being captured");
  const auto [capture, frontier] = stream.capturing;
  if (capture->streams.front() != &stream) {
    invalidate(*capture, cudaErrorStreamCaptureUnmatched, "the capture began in another stream",
               "End it in the stream that began it.");
  }
  close(*capture);
  if (capture->mode != cudaStreamCaptureModeRelaxed &&
      capture->thread != std::this_thread::get_id()) {
    graphs_.destroy(capture->graph);
    fail(cudaErrorStreamCaptureWrongThread, "the capture began in another thread",
         "End it in that thread, or begin it with cudaStreamCaptureModeRelaxed.");
  }
  if (!capture->invalidated && all_joined(graphs_.graphs[capture->graph], frontier)) {
    return capture->graph;
  }
  graphs_.destroy(capture->graph);
  if (capture->invalidated) decline(cudaErrorStreamCaptureInvalidated);
  fail(cudaErrorStreamCaptureUnjoined, "a stream that joined the capture was never joined back",
       "Record an event at its end, and make the first stream wait for that event.");
}

void Captures::close(Capture& capture) {
  capture.ended = true;
  open_.erase(std::find_if(open_.begin(), open_.end(),
                           [&](const auto& other) { return other.get() == &capture; }));
}

void Captures::leave(Stream& stream) {
  if (!stream.capturing) return;
  Capture& capture = *stream.capturing.capture;
  if (capture.streams.front() == &stream) return close(capture);
  capture.streams.erase(std::find(capture.streams.begin(), capture.streams.end(), &stream));
  stream.capturing = {};
}

void Captures::abandon_on(int device) {
  for (const auto& capture : std::vector(open_)) {
    if (capture->streams.front()->device == device) close(*capture);
  }
}

void Captures::refuse_device_wait() {
  for (const auto& capture : open_) {
    if (capture->streams.front()->device == this_thread().device) {
      refuse_wait_in_capture(*capture->streams.front());
    }
  }
}

void Captures::refuse_unsafe_call() {
  const cudaStreamCaptureMode mode = this_thread().capture_mode;
  if (mode == cudaStreamCaptureModeRelaxed) return;
  for (const auto& capture : open_) {
    const bool forbids =
        capture->thread == std::this_thread::get_id()
            ? capture->mode != cudaStreamCaptureModeRelaxed
            : capture->mode == cudaStreamCaptureModeGlobal && mode == cudaStreamCaptureModeGlobal;
    if (forbids) {
      invalidate(*capture, cudaErrorStreamCaptureUnsupported,
                 "it is not allowed while a stream is being captured", kMoveItOut);
    }
  }
}

void Captures::add(Stream& stream, Node node) {
  auto& [capture, nodes] = stream.capturing;
  if (capture->invalidated) decline(cudaErrorStreamCaptureInvalidated);
  node.after = nodes;
  nodes = {graphs_.add_node(capture->graph, std::move(node))};
}

void spoil_capture(const Stream& stream) {
  if (stream.capturing) stream.capturing.capture->invalidated = true;
}

void capture_wait(Stream& stream, const Event& event) {
  if (!event.captured) {
    if (!event.record) return;
    invalidate(*stream.capturing.capture, cudaErrorStreamCaptureIsolation,
               "a stream being captured cannot wait for work outside the capture", kMoveItOut);
  }
  Capture& capture = *event.captured.capture;
  if (stream.legacy()) {
    invalidate(capture, cudaErrorStreamCaptureImplicit, "the default stream cannot join a capture",
               "Use a stream from cudaStreamCreate.");
  }
  if (!stream.capturing) {
    stream.capturing = {event.captured.capture, {}};
    capture.streams.push_back(&stream);
  } else if (stream.capturing.capture.get() != &capture) {
    invalidate(capture, cudaErrorStreamCaptureMerge, "two captures cannot be merged", "");
  }
  Nodes& nodes = stream.capturing.nodes;
  for (cudaGraphNode_t node : event.captured.nodes) {
    if (std::find(nodes.begin(), nodes.end(), node) == nodes.end()) nodes.push_back(node);
  }
}

void refuse_in_capture(const Stream& stream) {
  if (!stream.capturing) return;
  invalidate(*stream.capturing.capture, cudaErrorStreamCaptureUnsupported,
             "it is not allowed on a stream that is being captured", kMoveItOut);
}

void refuse_wait_in_capture(const Stream& stream) {
  if (!stream.capturing) return;
  invalidate(*stream.capturing.capture, cudaErrorStreamCaptureUnsupported,
             "captured work does not run, so the host cannot wait for it", kMoveItOut);
}

void refuse_wait_in_capture(const Event& event) {
  if (!event.captured.capture) return;
  if (!event.captured) {
    fail(cudaErrorInvalidValue,
         "the event was last recorded in a capture, where it only orders nodes",
         "Record it outside the capture, before or after cudaGraphLaunch.");
  }
  invalidate(*event.captured.capture, cudaErrorCapturedEvent,
             "the event was recorded in a capture, so the host cannot wait for it", kMoveItOut);
}

void refuse_default_stream_beside(const Stream& blocking) {
  if (!blocking.capturing) return;
  invalidate(*blocking.capturing.capture, cudaErrorStreamCaptureImplicit,
             "the default stream is used while another stream is being captured",
             "Give the captured stream to every launch and copy, and use the Async copies.");
}

}  // namespace warpsim
