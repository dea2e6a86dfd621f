// Grades the hello steps.
#include "common/check/check.h"

#include <algorithm>
#include <cctype>
#include <iterator>
#include <set>
#include <sstream>
#include <string>
#include <vector>

#include "stage1_basics/hello/hello.cuh"

using namespace warpwise;

namespace {

// The numbers of each line. The words between them are the student's to choose.
std::multiset<std::vector<int>> numbers_by_line(std::string text) {
  std::replace_if(
      text.begin(), text.end(), [](unsigned char c) { return c != '\n' && std::isdigit(c) == 0; },
      ' ');
  std::multiset<std::vector<int>> lines;
  std::istringstream stream(text);
  for (std::string line; std::getline(stream, line);) {
    std::istringstream words(line);
    lines.emplace(std::istream_iterator<int>(words), std::istream_iterator<int>());
  }
  return lines;
}

void expect_shape(const Run& result, unsigned blocks, unsigned threads) {
  if (result.launches.size() != 1) {
    refuse(format("kernels launched: %zu, but this step wants 1", result.launches.size()),
           "hello() should launch hello_kernel once: kernel<<<blocks, threads>>>().");
  }
  const warpsim::Launch& launch = result.launches.front();
  if (launch.grid.count() != blocks || launch.block.count() != threads) {
    const bool swapped = launch.grid.count() == threads && launch.block.count() == blocks;
    refuse(
        format("the launch has %zu block%s of %zu threads, not %u of %u", launch.grid.count(),
               launch.grid.count() == 1 ? "" : "s", launch.block.count(), blocks, threads),
        swapped
            ? "Between <<< and >>>, the number of blocks comes first, then the threads in each."
            : "hello() is called with several sizes. Put its two parameters between <<< and >>>.",
        launch.where);
  }
  if (result.calls("cudaDeviceSynchronize") + result.calls("cudaStreamSynchronize") == 0) {
    refuse("nothing waits for the kernel",
           "A launch returns at once, and the program could end before anything is printed.\n"
           "Call cudaDeviceSynchronize() after it.",
           launch.where);
  }
}

void expect_greetings(const std::string& printed, int blocks, int threads) {
  const std::multiset<std::vector<int>> lines = numbers_by_line(printed);
  for (int number = 0; number < blocks * threads; ++number) {
    const int block = number / threads;
    const int thread = number % threads;
    if (lines.count({block, thread, thread / 32, thread % 32, number}) == 1) continue;
    refuse(format("thread %d of block %d should print its line exactly once", thread, block),
           format("Wanted:\n  Hello from block %d, thread %d (warp %d, lane %d): number %d\n\n"
                  "Warps are counted within a block, and numbers across the grid. "
                  "The kernel printed:\n",
                  block, thread, thread / 32, thread % 32, number) +
               indent(first_lines(printed, 4)));
  }
}

void greet(int blocks, int threads) {
  const Run result = run(format("hello(%d, %d)", blocks, threads), [&] { hello(blocks, threads); });
  if (!on_gpu()) expect_shape(result, blocks, threads);
  expect_greetings(on_gpu() ? result.out : result.device_output, blocks, threads);
}

void expect_fact(const char* field, double got, double want, const char* source) {
  if (got == want) return;
  refuse(format("facts.%s is %s, but the device has %s", field, figure(got).c_str(),
                figure(want).c_str()),
         format("It comes from cudaDeviceProp's %s.", source));
}

void query(int device) {
  DeviceFacts facts;
  const Run result = run(format("device %d", device), [&] { facts = query_device(device); });
  if (!on_gpu() && result.api_calls.empty()) {
    refuse("the device was never asked", "Call cudaGetDeviceProperties(&properties, device).");
  }
  cudaDeviceProp real{};
  CUDA_CHECK(cudaGetDeviceProperties(&real, device));
  if (facts.name != real.name) {
    refuse("facts.name is \"" + facts.name + "\", but the device is \"" + real.name + "\"",
           "It comes from cudaDeviceProp's name.");
  }
  expect_fact("major", facts.major, real.major, "major");
  expect_fact("minor", facts.minor, real.minor, "minor");
  expect_fact("sms", facts.sms, real.multiProcessorCount, "multiProcessorCount");
  expect_fact("warp_size", facts.warp_size, real.warpSize, "warpSize");
  expect_fact("max_threads_per_block", facts.max_threads_per_block, real.maxThreadsPerBlock,
              "maxThreadsPerBlock");
  expect_fact("max_threads_at_once", facts.max_threads_at_once,
              real.multiProcessorCount * real.maxThreadsPerMultiProcessor,
              "maxThreadsPerMultiProcessor, times the number of SMs");
  expect_fact("memory_bytes", static_cast<double>(facts.memory_bytes),
              static_cast<double>(real.totalGlobalMem), "totalGlobalMem");
}

}  // namespace

TEST_CASE("every thread says where it stands" * when(step() == Step::kLaunch)) {
  greet(1, 1);
  greet(3, 70);
  greet(263, 1);
}

TECHNIQUE_CASE("the launch of the lesson", step() == Step::kLaunch) { greet(2, 40); }

TEST_CASE("the facts are the device's own" * when(step() == Step::kDeviceQuery)) { query(0); }
