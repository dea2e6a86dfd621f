// Grades the steps about errors, by making calls fail and reading what the step says about it.
#include "common/check/check.h"

#include <dlfcn.h>

#include <algorithm>
#include <cctype>
#include <fstream>
#include <iterator>
#include <numeric>
#include <sstream>
#include <string>
#include <vector>

#include "stage2_memory/errors/errors.cuh"

using namespace warpwise;

namespace {

constexpr std::size_t kSmall = 1024;
constexpr std::size_t kPetabyte = std::size_t{1} << 50;

bool mentions(const Run& result, const std::string& words) {
  return result.err.find(words) != std::string::npos;
}

std::string what_it_printed(const Run& result) {
  if (result.err.empty()) return "It printed nothing to stderr.";
  return "It printed:\n" + indent(first_lines(result.err, 5));
}

// The step must have stopped the program, and named one of the `errors`.
void expect_reported(const Run& result, const std::vector<cudaError_t>& errors,
                     const std::string& what_happened, const std::string& advice) {
  if (!result.exit_status) refuse(what_happened + ", and the program went on", advice);
  if (*result.exit_status == EXIT_SUCCESS) {
    refuse(what_happened + ", and the program exited with status 0",
           "To a shell or a test, 0 means success. Use exit(EXIT_FAILURE).");
  }
  const auto named = [&](cudaError_t error) {
    return mentions(result, cudaGetErrorString(error)) || mentions(result, cudaGetErrorName(error));
  };
  if (std::none_of(errors.begin(), errors.end(), named)) {
    refuse("the message does not say what the error was",
           format("Print cudaGetErrorString(status) to stderr: here that is \"%s\".\n",
                  cudaGetErrorString(errors.front())) +
               what_it_printed(result));
  }
}

void expect_allocations(const Run& result, std::uint64_t wanted) {
  if (on_gpu() || result.calls("cudaMalloc") == wanted) return;
  refuse(format("calls of cudaMalloc: %zu, but this step wants %zu", result.calls("cudaMalloc"),
                wanted),
         "A macro makes the call once for each time that its body uses `call`. Keep the status\n"
         "in a variable.");
}

// Returns the digits of the message, which hold its line number if it has one.
std::string fail_to_allocate(bool first) {
  const Run result = observe(format("a petabyte for the %s", first ? "input" : "output"), [&] {
    try_buffers(first ? kPetabyte : kSmall, first ? kSmall : kPetabyte);
  });
  expect_reported(result, {cudaErrorMemoryAllocation}, "cudaMalloc failed",
                  "Compare the call's status with cudaSuccess. If it is anything else, print a\n"
                  "message and call exit(EXIT_FAILURE).");
  expect_allocations(result, first ? 1 : 2);
  if (!mentions(result, ".cu")) {
    refuse("the message does not name the file", "Print __FILE__.\n" + what_it_printed(result));
  }
  cudaGetLastError();  // or the next run would be blamed for this error

  std::string digits;
  std::copy_if(result.err.begin(), result.err.end(), std::back_inserter(digits),
               [](unsigned char c) { return std::isdigit(c) != 0; });
  return digits;
}

// An inline function is in a program, and so in its table of symbols, only if that uses it.
void expect_own_macro() {
  Dl_info ours{};
  std::ostringstream program;
  program << std::ifstream("/proc/self/exe").rdbuf();
  if (dladdr(reinterpret_cast<void*>(&exit_on_cuda_error), &ours) == 0 ||
      program.str().find(ours.dli_sname) == std::string::npos)
    return;
  refuse("the CUDA_CHECK is that of common.cuh, but this step wants your own",
         "This once, leave common/common.cuh out, and write the macro yourself.");
}

void count_and_compare(int n, int block) {
  Output<int> data("data", n);
  const Run result = run(format("n = %d, block = %d", n, block), [&] { count_up(data, n, block); });
  std::vector<int> want(n);
  std::iota(want.begin(), want.end(), 0);
  expect_equal(data, want);
  expect_gpu_did_the_work(result, 0, data.bytes());
}

}  // namespace

TEST_CASE("calls that succeed are made once, in silence" * when(step() == Step::kCudaCheck)) {
  expect_own_macro();
  const Run result = observe("two small buffers", [] { try_buffers(kSmall, kSmall); });
  if (result.exit_status || !result.err.empty()) {
    refuse("a call that succeeded was reported as an error",
           "Only a status other than cudaSuccess is one.\n" + what_it_printed(result));
  }
  expect_allocations(result, 2);
  run("two small buffers", [] { try_buffers(kSmall, kSmall); });
}

TEST_CASE("a call that fails stops the program, and says where" *
          when(step() == Step::kCudaCheck)) {
  const std::string first_line = fail_to_allocate(true);
  if (first_line == fail_to_allocate(false)) {
    refuse("the message does not give the line of the call",
           "Failures on two different lines printed the same numbers. Print __LINE__. It has to\n"
           "stand in the macro itself: in a function, it is that function's line.");
  }
}

TEST_CASE("a good launch is left alone" * when(step() == Step::kLaunchErrors)) {
  count_and_compare(1000, 256);
  count_and_compare(33, 32);
}

TEST_CASE("a refused launch is reported" * when(step() == Step::kLaunchErrors)) {
  Output<int> data("data", 1000);
  const Run result = observe("a block of 2048 threads", [&] { count_up(data, 1000, 2048); });
  // Which of the two it is depends on the version of CUDA.
  expect_reported(result, {cudaErrorInvalidConfiguration, cudaErrorInvalidValue},
                  "the launch was refused",
                  "A launch returns no status, and waiting for the device does not bring this one\n"
                  "up. Ask for it with cudaGetLastError().");
}

// The last on a GPU, where nothing works after a sticky error.
TEST_CASE("a crash in the kernel is reported" * when(step() == Step::kLaunchErrors)) {
  const Run result = observe("a null pointer", [] { count_up(nullptr, 1000, 256); });
  expect_reported(result, {cudaErrorIllegalAddress}, "the kernel crashed",
                  "When the launch returns, the kernel has not run yet. Wait for it with\n"
                  "cudaDeviceSynchronize(), and check what that returns.");
}

SCALE_CASE(step() == Step::kLaunchErrors) { count_and_compare(300'007, 256); }
