// The cases run on the simulator, where they also check what it reports. Those outside the suite
// "simulator" run on a GPU too, which holds the simulator's answers to the real runtime's.
#pragma once

#include <cuda_runtime.h>
#include <doctest/doctest.h>
#include <warpsim/warpsim.h>

#include <algorithm>
#include <atomic>
#include <string>
#include <thread>
#include <vector>

#define OK(call) REQUIRE(static_cast<int>(call) == 0)

// A statement, and the line that a report about it must name.
#define HERE(...) (expected_line = __LINE__, __VA_ARGS__)
inline int expected_line = 0;

// The call returns that status, and the simulator reports one fault of that kind at its line.
#define REFUSED(status, kind, ...) \
  expect(kind, [&] { CHECK(static_cast<int>(HERE(__VA_ARGS__)) == static_cast<int>(status)); })

template <class Body>
warpsim::Recording record(Body body) {
  warpsim::Simulator* simulator = warpsim::simulator();
  if (simulator == nullptr) {
    body();
    return {};
  }
  warpsim::Recording before = simulator->stop_recording();
  for (const auto& fault : before.faults) {
    if (fault.kind != "leak") FAIL_CHECK(simulator->describe(fault));
  }
  simulator->start_recording();
  body();
  warpsim::Recording recording = simulator->stop_recording();
  simulator->start_recording();
  return recording;
}

template <class Body>
warpsim::Fault expect(const std::string& kind, Body body) {
  const std::vector<warpsim::Fault> faults = record(body).faults;
  cudaGetLastError();
  if (warpsim::simulator() == nullptr) return {};
  std::string all;
  for (const auto& fault : faults) all += warpsim::simulator()->describe(fault);
  INFO(all);
  REQUIRE(faults.size() == 1);
  CHECK(faults[0].kind == kind);
  CHECK(faults[0].where.line == expected_line);
  return faults[0];
}

// A case that must raise nothing but what it expects.
struct Clean {
  Clean() {
    if (auto* simulator = warpsim::simulator()) simulator->start_recording();
  }
  ~Clean() {
    CHECK(cudaDeviceSynchronize() == cudaSuccess);
    CHECK(cudaGetLastError() == cudaSuccess);
    auto* simulator = warpsim::simulator();
    if (simulator == nullptr) return;
    for (const auto& fault : simulator->stop_recording().faults) {
      FAIL_CHECK(simulator->describe(fault));
    }
  }
};
#define CASE(name) TEST_CASE_FIXTURE(Clean, name)

enum class Space { kDevice, kPinned, kManaged };

template <class T = int>
class Array {
 public:
  explicit Array(const std::vector<T>& values, Space space = Space::kDevice)
      : size_(values.size()), space_(space) {
    if (space == Space::kDevice) OK(cudaMalloc(&data_, bytes()));
    if (space == Space::kPinned) OK(cudaMallocHost(&data_, bytes()));
    if (space == Space::kManaged) OK(cudaMallocManaged(&data_, bytes()));
    OK(cudaMemcpy(data_, values.data(), bytes(), cudaMemcpyDefault));
    OK(cudaDeviceSynchronize());
  }
  explicit Array(size_t size, Space space = Space::kDevice) : Array(std::vector<T>(size), space) {}
  Array(const Array&) = delete;
  ~Array() { space_ == Space::kPinned ? cudaFreeHost(data_) : cudaFree(data_); }

  operator T*() const { return data_; }
  T* data() const { return data_; }
  size_t bytes() const { return size_ * sizeof(T); }
  std::vector<T> values() const {
    std::vector<T> result(size_);
    OK(cudaMemcpy(result.data(), data_, bytes(), cudaMemcpyDefault));
    return result;
  }
  bool all(T value) const { return values() == std::vector<T>(size_, value); }

 private:
  T* data_ = nullptr;
  size_t size_;
  Space space_;
};

struct Stream {
  explicit Stream(unsigned flags = cudaStreamDefault) {
    OK(cudaStreamCreateWithFlags(&handle, flags));
  }
  Stream(const Stream&) = delete;
  ~Stream() { cudaStreamDestroy(handle); }
  operator cudaStream_t() const { return handle; }
  cudaStream_t handle;
};

struct Event {
  explicit Event(unsigned flags = cudaEventDefault) {
    OK(cudaEventCreateWithFlags(&handle, flags));
  }
  Event(const Event&) = delete;
  ~Event() { cudaEventDestroy(handle); }
  operator cudaEvent_t() const { return handle; }
  cudaEvent_t handle;
};

// What the body puts on the stream, as an executable graph.
class GraphOf {
 public:
  template <class Body>
  GraphOf(cudaStream_t stream, Body body) : stream_(stream) {
    cudaGraph_t graph = nullptr;
    OK(cudaStreamBeginCapture(stream, cudaStreamCaptureModeGlobal));
    body();
    OK(cudaStreamEndCapture(stream, &graph));
    OK(cudaGraphInstantiate(&exec_, graph));
    OK(cudaGraphDestroy(graph));
  }
  GraphOf(const GraphOf&) = delete;
  ~GraphOf() { cudaGraphExecDestroy(exec_); }
  void launch() const { OK(cudaGraphLaunch(exec_, stream_)); }

 private:
  cudaStream_t stream_;
  cudaGraphExec_t exec_ = nullptr;
};

// Holds a stream up until it is opened, or for two seconds at most.
class Gate {
 public:
  explicit Gate(cudaStream_t stream) : stream_(stream) {
    OK(cudaLaunchHostFunc(stream, wait, this));
  }
  ~Gate() {
    open();
    cudaStreamSynchronize(stream_);
  }
  void open() { open_ = true; }

 private:
  static void wait(void* gate) {
    for (int i = 0; i < 2000 && !static_cast<Gate*>(gate)->open_; ++i) {
      std::this_thread::sleep_for(std::chrono::milliseconds(1));
    }
  }

  cudaStream_t stream_;
  std::atomic<bool> open_{false};
};

constexpr int kN = 64;
constexpr size_t kBytes = kN * sizeof(int);
using Ints = std::vector<int>;

// data = data * 10 + digit, so that the digits of the result spell the order of the launches.
static __global__ void append(int* data, int digit) {
  data[threadIdx.x] = data[threadIdx.x] * 10 + digit;
}
