// Grades the unified memory steps: right answers with no copy, and pages sent ahead of their use.
#include "common/check/check.h"

#include <algorithm>
#include <cstddef>
#include <string>
#include <vector>

#include "common/check/order.h"
#include "stage4_projects/unified_memory/saxpy.cuh"

using namespace warpwise;
using warpsim::Operation;

namespace {

float* filled_array(const char* name, const std::vector<float>& values) {
  float* array = allocate(static_cast<int>(values.size()));
  cudaPointerAttributes attributes{};
  CUDA_CHECK(cudaPointerGetAttributes(&attributes, array));
  if (attributes.type != cudaMemoryTypeManaged) {
    refuse("allocate() does not return managed memory",
           attributes.type == cudaMemoryTypeHost
               ? "Kernels can reach pinned memory too, but it never moves: every access crosses "
                 "the bus.\nUse cudaMallocManaged."
               : "Only one side can follow this pointer. Use cudaMallocManaged.");
  }
  array_created(array, name);
  for (std::size_t i = 0; i < values.size(); ++i) array[i] = values[i];
  return array;
}

Run saxpy_and_compare(int n) {
  const float a = 1.5f + static_cast<float>(n % 3);
  const std::vector<float> first_x = random_floats(n, 1);
  std::vector<float> want = random_floats(n, 2);
  HostArray<float> last_x{"x", {}};
  HostArray<float> last_y{"y", {}};
  Run result = run(format("n = %d", n), [&] {
    float* x = filled_array("x", first_x);
    float* y = filled_array("y", want);
    saxpy(a, x, y, n);
    last_y.values.assign(y, y + n);  // at once, since release() may wait for the device
    last_x.values.assign(x, x + n);
    release(x);
    release(y);
  });
  saxpy_cpu(a, first_x, want);
  expect_close(last_y, want, sum_tolerance(2, a + 1));
  expect_unchanged(last_x, first_x);
  expect_gpu_did_the_work(result, 2 * sizeof(float) * n, sizeof(float) * n);
  return result;
}

void expect_no_copy(const Run& result) {
  const std::vector<std::size_t> copies = operations_of(result, Operation::Kind::kCopy);
  if (copies.empty()) return;
  refuse(format("copies: %zu, but this step wants 0", copies.size()),
         "The kernel can use managed memory as it is. Pass it x and y.",
         result.operations[copies.front()].where);
}

// The bytes of one array that go to the GPU before a kernel, or to the host after it.
std::size_t prefetched(const Run& result, std::size_t kernel, const char* array, bool before) {
  const Operation::Direction direction =
      before ? Operation::Direction::kHostToDevice : Operation::Direction::kDeviceToHost;
  std::size_t bytes = 0;
  for (const std::size_t i : operations_of(result, Operation::Kind::kPrefetch)) {
    const Operation& prefetch = result.operations[i];
    const bool in_order = before ? waits_for(result, kernel, i) : waits_for(result, i, kernel);
    if (prefetch.name == array && prefetch.direction == direction && in_order) {
      bytes += prefetch.bytes;
    }
  }
  return bytes;
}

// Each kernel is judged by its own share of y, so an answer may work in chunks.
void expect_prefetches_around(const Run& result, std::size_t kernel) {
  const warpsim::Launch& launch = result.launches.at(result.operations[kernel].launch);
  const std::size_t share = launch.counters.global_store_bytes;
  for (const char* array : {"x", "y"}) {
    const std::size_t bytes = prefetched(result, kernel, array, true);
    if (bytes >= share) continue;
    refuse(format("bytes of `%s` prefetched to the GPU before the kernel: %zu, but it uses %zu",
                  array, bytes, share),
           "The kernel would have to stop for the rest, page by page. Call cudaMemPrefetchAsync "
           "before the\nlaunch, in the kernel's stream. Its size is in bytes.",
           launch.where);
  }
  const std::size_t bytes = prefetched(result, kernel, "y", false);
  if (bytes >= share) return;
  refuse(format("bytes of `y` prefetched to the host after the kernel: %zu, but it reads %zu",
                bytes, share),
         "The host stops for missing pages too. After the launch, in the kernel's stream, prefetch "
         "y to a\nlocation of type cudaMemLocationTypeHost.",
         launch.where);
}

}  // namespace

// This check has never met a GPU's managed memory, so no GPU gets a say in the verdict.
TEST_CASE("stays off the GPU" * when(on_gpu())) {
  skip("this topic is graded by the simulator alone");
}

TEST_CASE("right at awkward sizes") {
  for (const int n : {4096, 1, 33, 257, 10007}) saxpy_and_compare(n);
}

TECHNIQUE_CASE("how the data moves", true) {
  const Run result = saxpy_and_compare(1 << 15);
  expect_no_copy(result);
  if (step() == Step::kManaged) return;
  for (const std::size_t kernel : operations_of(result, Operation::Kind::kKernel)) {
    expect_prefetches_around(result, kernel);
  }
}

// An answer may work in chunks, each of a few blocks.
SCALE_CASE(true) { expect_gpu_filled(saxpy_and_compare(300'007), 4); }
