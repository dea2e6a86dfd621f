// The cost of starting kernels, graphs, blocks and warps.
#include <cooperative_groups.h>

#include <algorithm>
#include <chrono>
#include <vector>

#include "harness.cuh"

namespace {

constexpr int kChain = 100;
constexpr int kChainHeadStartUs = 3000;

__global__ void empty() {}

__global__ void spin(unsigned cycles) {
  const unsigned started = clock();
  while (static_cast<unsigned>(clock()) - started < cycles) {
  }
}

__global__ void grid_barriers(int count) {
  for (int i = 0; i < count; ++i) cooperative_groups::this_grid().sync();
}

// Straight code, which no warp has run since the flush. Each instruction takes one cycle when warm.
template <int kInstructions>
__global__ void run_once(float* out, float factor) {
  float values[4] = {factor, 1, 2, 3};
#pragma unroll
  for (int i = 0; i < kInstructions; ++i) values[i % 4] = values[i % 4] * factor + 1;
  out[thread_id()] = values[0] + values[1] + values[2] + values[3];
}

// What each step after the first adds to the GPU's time for run(steps), in microseconds.
double further_us(const std::function<void(int)>& run) {
  const double one = median_ns([&] { run(1); }, kChainHeadStartUs);
  return (median_ns([&] { run(1 + kChain); }, kChainHeadStartUs) - one) / kChain / 1e3;
}

// The host's median time for `work` on an idle GPU, in microseconds.
double host_us(const std::function<void()>& work) {
  std::vector<double> us(51);
  for (double& each : us) {
    check(cudaDeviceSynchronize());
    const auto started = std::chrono::steady_clock::now();
    work();
    each = std::chrono::duration<double, std::micro>(std::chrono::steady_clock::now() - started)
               .count();
  }
  std::sort(us.begin(), us.end());
  return us[us.size() / 2];
}

void launch_empty(int count) {
  for (int i = 0; i < count; ++i) empty<<<1, kWarp>>>();
}

void kernels() {
  record("event_us", median_ns([] {}) / 1e3, "us");
  record("launch_us", median_ns([] { launch_empty(1); }) / 1e3, "us");
  record("launch_gap_us", further_us(launch_empty), "us");
  record("launch_host_us", host_us([] { launch_empty(kChain); }) / kChain, "us");
  const auto launch_and_wait = [] {
    launch_empty(1);
    check(cudaDeviceSynchronize());
  };
  record("sync_us", host_us(launch_and_wait), "us");
}

double graph_us(int nodes) {
  cudaGraph_t graph;
  check(cudaStreamBeginCapture(cudaStreamPerThread, cudaStreamCaptureModeGlobal));
  for (int i = 0; i < nodes; ++i) empty<<<1, kWarp, 0, cudaStreamPerThread>>>();
  check(cudaStreamEndCapture(cudaStreamPerThread, &graph));
  cudaGraphExec_t executable;
  check(cudaGraphInstantiateWithFlags(&executable, graph, 0));
  const double ns =
      median_ns([&] { check(cudaGraphLaunch(executable, nullptr)); }, kChainHeadStartUs);
  check(cudaGraphExecDestroy(executable));
  check(cudaGraphDestroy(graph));
  return ns / 1e3;
}

void graphs() {
  const double one = graph_us(1);
  record("graph_launch_us", one, "us");
  record("graph_node_us", (graph_us(1 + kChain) - one) / kChain, "us");
}

#if TARGET_ARCH >= 900
__global__ void empty_dependent() {
  cudaTriggerProgrammaticLaunchCompletion();
  cudaGridDependencySynchronize();
}

void launch_dependents(int count) {
  cudaLaunchAttribute overlap{cudaLaunchAttributeProgrammaticStreamSerialization};
  overlap.val.programmaticStreamSerializationAllowed = 1;
  const cudaLaunchConfig_t config{1, kWarp, 0, nullptr, &overlap, 1};
  for (int i = 0; i < count; ++i) check(cudaLaunchKernelEx(&config, empty_dependent));
}
#endif

void dependent_launches() {
#if TARGET_ARCH >= 900
  record("dependent_launch_gap_us", further_us(launch_dependents), "us");
#endif
}

void blocks() {
  constexpr int kBlocks = 1 << 20;
  record("block_start_ns", median_ns([] { empty<<<kBlocks, kWarp>>>(); }) / kBlocks, "ns");
  const double ns = median_ns([] { empty<<<kBlocks, kFullBlock>>>(); }) / kBlocks;
  record("warp_start_cycles", ns * clock_ghz() * sm_count() / kFullBlockWarps, "cycles");
}

// What a block costs beyond its own work, when its shared memory leaves room for no second one.
double turnaround_cycles(int warps) {
  constexpr int kWaves = 1000, kWork = 1000;
  const int shared = attribute(cudaDevAttrMaxSharedMemoryPerBlockOptin);
  check(cudaFuncSetAttribute(spin, cudaFuncAttributeMaxDynamicSharedMemorySize, shared));
  const int blocks = kWaves * sm_count();
  return median_ns([&] { spin<<<blocks, warps * kWarp, shared>>>(kWork); }) * clock_ghz() / kWaves -
         kWork;
}

// From a block's end to its successor's start is block_turnaround_cycles + _warp_cycles × warps.
void turnaround() {
  const double one = turnaround_cycles(1);
  const double each_warp = (turnaround_cycles(kFullBlockWarps) - one) / (kFullBlockWarps - 1);
  record("block_turnaround_cycles", one - each_warp, "cycles");
  record("block_turnaround_warp_cycles", each_warp, "cycles");
}

// The least that a kernel which reads its arguments and stores a result takes, and what fetching
// more code adds.
void cold_start() {
  constexpr int kLong = 2048;
  float* out = reinterpret_cast<float*>(arena());
  const double least = cold_ns([&] { run_once<0><<<sm_count(), kWarp>>>(out, 0.5f); });
  const double longer = cold_ns([&] { run_once<kLong><<<sm_count(), kWarp>>>(out, 0.5f); });
  record("cold_launch_us", least / 1e3, "us");
  record("cold_instruction_cycles", std::max((longer - least) * clock_ghz() / kLong - 1, 0.0),
         "cycles");
}

// With one block of 256 threads on each SM.
void grid_sync() {
  const auto launch = [](int count) {
    void* arguments[] = {&count};
    check(cudaLaunchCooperativeKernel(grid_barriers, sm_count(), 256, arguments));
  };
  record("grid_sync_us", further_us(launch), "us");
}

const Family family("launches", {kernels, graphs, dependent_launches, blocks, turnaround,
                                 cold_start, grid_sync});

}  // namespace
