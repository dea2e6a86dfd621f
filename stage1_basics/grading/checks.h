// What the checks of stage 1 have in common.
#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "common/check/check.h"

namespace warpwise {

// For a result that was right on the device, so that only the host code can have spoilt it.
template <typename T, typename U>
void expect_right_on_host(const HostArray<T>& got, const std::vector<U>& want,
                          const Tolerance& tolerance) {
  const std::optional<Problem> problem = compare(got, want, tolerance);
  if (!problem) return;
  std::size_t arrived = got.values.size();
  while (arrived > 0 && same_bits(got.values[arrived - 1], poison<T>())) --arrived;
  if (arrived == 0) {
    refuse("the result never reached the host",
           "The kernel is right, but the caller's array is as it was. Copy the result back:\n"
           "cudaMemcpy takes the destination first, then the source.");
  }
  if (arrived < got.values.size()) {
    refuse("only a part of the result reached the host",
           format("The kernel is right, but about %zu bytes of `%s` arrived, and it has %zu.\n"
                  "cudaMemcpy counts bytes, not elements.",
                  arrived * sizeof(T), got.name.c_str(), got.values.size() * sizeof(T)));
  }
  refuse(problem->summary, problem->message +
                               "\n\nThe launch alone is right, so look at the host code: which "
                               "array is copied where,\nand what the launch is given.");
}

// A step of this stage has two functions: one launches on device memory, and one takes host memory
// and does everything. `on_device(out)` calls the first, so that a fault of the kernel is not
// mistaken for one of the copies, and `on_host(out)` calls the second. Returns the second run.
template <typename T, typename Device, typename Host, typename U>
Run expect_both_right(const std::string& label, std::size_t input_bytes, const HostArray<U>& want,
                      const Tolerance& tolerance, Device on_device, Host on_host) {
  const std::size_t size = want.values.size();
  DeviceArray<T> device_out(want.name, poisoned<T>(size));
  const Run launch = run(label + ", the launch alone", [&] { on_device(device_out.data()); });
  expect_close(HostArray<T>{want.name, device_out.download(), want.cols}, want.values, tolerance);
  expect_gpu_worked_alone(launch, input_bytes, device_out.bytes());

  HostArray<T> host_out{want.name, poisoned<T>(size), want.cols};
  Run whole = run(label + ", from host memory", [&] { on_host(host_out.values.data()); });
  expect_right_on_host(host_out, want.values, tolerance);
  expect_gpu_did_the_work(whole, input_bytes, device_out.bytes());
  return whole;
}

// A random input, once on each side. The step gets `copy()` as its host input.
template <typename T>
class TwoSidedInput : public Input<T> {
 public:
  TwoSidedInput(const std::string& name, const std::vector<T>& values)
      : Input<T>(name, values), copy_{name, values} {}

  [[nodiscard]] const T* copy() const { return copy_.values.data(); }

  [[nodiscard]] std::optional<Problem> find_change() const override {
    const std::optional<Problem> on_host = compare_input(copy_, this->host());
    return on_host ? on_host : Input<T>::find_change();
  }

 private:
  HostArray<T> copy_;
};

inline std::uint64_t threads_of(const warpsim::Launch& launch) {
  return launch.grid.count() * launch.block.count();
}

inline void expect_full_warps(const Run& run) {
  expect_at_least(
      run, counter::active_lanes / counter::warp_instructions, 16,
      "Most of a warp's 32 lanes are idle. Use blocks of a multiple of 32 threads, and\n"
      "give every thread its share of the work.");
}

// `what` names the outputs: "elements".
inline void expect_a_thread_for_each(const Run& run, std::size_t count, const char* what) {
  const warpsim::Launch& launch = run.launches.front();
  if (threads_of(launch) < count) {
    refuse(format("threads launched: %zu, but this step wants one for each of the %zu %s",
                  threads_of(launch), count, what),
           "Size the grid from the data, rounding up with ceil_div.", launch.where);
  }
  if (run.has_counters) expect_full_warps(run);
}

// Threads that overlap still give the right sums, so only the counters show them.
inline void expect_each_written_once(const Run& run, std::size_t floats) {
  expect_at_most(run, counter::global_store_bytes.per(static_cast<double>(floats), "element"), 4,
                 "A float is 4 bytes, so some elements are written by more than one thread.\n"
                 "Check the index formula, the guards and any stride.");
}

// A sector is 32 bytes, so 32 bytes used of each is the best there is.
inline void expect_neighbours_together(const Run& run, const std::string& advice) {
  const std::string why =
      "Memory moves in sectors of 32 bytes, and these warps use only a part of each.\n";
  expect_at_least(run, counter::global_load_bytes / counter::global_load_sectors, 24, why + advice);
}

}  // namespace warpwise
