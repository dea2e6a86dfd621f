#include "common/bench/timing.h"

#include <warpsim/warpsim.h>

#include <algorithm>
#include <set>
#include <string>
#include <vector>

namespace warpwise {
namespace {

struct Plan {
  int fewest_runs, most_runs;
  float budget_ms;
};

constexpr Plan kWarmUp = {3, 50, 20};
constexpr Plan kGpu = {10, 200, 150};
constexpr Plan kCpu = {1, 9, 200};

// Waiting for the device and then recording an event costs some microseconds, but never this many.
constexpr double kSynchronizeMs = 0.04;

Timing sample(const Plan& plan, const char* method, const std::function<float()>& once) {
  std::vector<float> times;
  CpuTimer clock;
  int runs = 0;
  for (; runs < plan.most_runs && (runs < plan.fewest_runs || clock.stop_ms() < plan.budget_ms);
       ++runs) {
    times.push_back(once());
  }
  std::sort(times.begin(), times.end());
  return {"", times[runs / 2], times[runs / 10], times[runs - 1 - runs / 10], runs, method};
}

// Events on the default stream miss work on a non-blocking one, which shows as a gap.
bool events_saw_all(double queued_ms, double synchronized_ms) {
  return synchronized_ms < queued_ms * 1.05 + kSynchronizeMs;
}

void refuse_if_incomplete(const warpsim::Recording& recording) {
  // These stop no work.
  const std::set<std::string> harmless = {"leak", "misuse"};
  for (const warpsim::Fault& fault : recording.faults) {
    if (harmless.count(fault.kind) == 0) throw NoEstimate(fault.message);
  }
  for (const warpsim::Launch& launch : recording.launches) {
    if (!launch.estimate) throw NoEstimate(launch.name + ": " + launch.no_estimate);
  }
  if (!recording.unestimated.empty()) throw NoEstimate(recording.unestimated.front());
}

}  // namespace

Timing time_on_gpu(const std::function<void()>& before_each, const std::function<void()>& body,
                   bool include_launch_time) {
  GpuTimer timer;
  // The host queues the events and the work while the GPU is busy flushing, so the GPU never
  // waits for a launch, and a short kernel's time is its own.
  const auto queued = [&] {
    before_each();
    flush_l2();
    timer.start();
    body();
    const float ms = timer.stop_ms();
    CUDA_CHECK(cudaDeviceSynchronize());
    return ms;
  };
  // Starts on an idle GPU and ends on one, so it counts launch time and the work of every stream.
  const auto synchronized = [&] {
    before_each();
    flush_l2();
    CUDA_CHECK(cudaDeviceSynchronize());
    timer.start();
    body();
    CUDA_CHECK(cudaDeviceSynchronize());
    return timer.stop_ms();
  };

  const Timing whole = sample(kWarmUp, "synchronized", synchronized);
  if (!include_launch_time) {
    Timing timing = sample(kGpu, "queued", queued);
    if (events_saw_all(timing.ms, whole.ms_low)) return timing;
  }
  return sample(kGpu, "synchronized", synchronized);
}

Timing time_on_simulator(const std::function<void()>& body, bool include_launch_time) {
  GpuTimer timer;
  warpsim::simulator()->start_recording();
  timer.start();
  body();
  const double queued = timer.stop_ms();
  CUDA_CHECK(cudaDeviceSynchronize());
  const double whole = timer.stop_ms();
  refuse_if_incomplete(warpsim::simulator()->stop_recording());
  const bool is_queued = !include_launch_time && events_saw_all(queued, whole);
  const double ms = is_queued ? queued : whole;
  return {"", ms, ms, ms, 1, is_queued ? "queued" : "synchronized"};
}

Timing time_on_cpu(const std::function<void()>& body, double share) {
  Timing timing = sample(kCpu, "clock", [&] {
    CpuTimer timer;
    body();
    return static_cast<float>(timer.stop_ms() / share);
  });
  timing.measured_share = share;
  return timing;
}

}  // namespace warpwise
