// Times the streams steps, copies and launches included, beside the parts that they overlap.
#include <algorithm>

#include "common/bench/bench.h"
#include "common/bench/timing.h"
#include "stage3_optimization/streams/buffers.cuh"

namespace warpwise {
namespace {

// The keys repeat after this many, so that the CPU need not scramble them all. It is a prime, so
// no two chunks hold the same keys.
constexpr int kDistinctKeys = 65521;

void repeat_into(Key* all, const std::vector<Key>& keys, int n) {
  for (int first = 0; first < n; first += kDistinctKeys) {
    std::copy_n(keys.begin(), std::min(kDistinctKeys, n - first), all + first);
  }
}

std::vector<Key> repeated(const std::vector<Key>& keys, int n) {
  std::vector<Key> all(n);
  repeat_into(all.data(), keys, n);
  return all;
}

// What step 1 starts from: the same three calls, on ordinary host memory.
void time_pageable(Bench& bench, const std::vector<Key>& in, const std::vector<Key>& want) {
  const int n = static_cast<int>(in.size());
  const DeviceArray<Key> keys("keys", n);
  HostArray<Key> out{"out", poisoned<Key>(n)};
  bench.verify([&] { out.values = poisoned<Key>(n); }, [&] { return compare(out, want); });
  bench.peer("pageable", [&] {
    CUDA_CHECK(cudaMemcpy(keys, in.data(), keys.bytes(), cudaMemcpyHostToDevice));
    scramble_kernel<<<ceil_div(n, kBlock), kBlock>>>(keys, n, kRounds);
    CUDA_CHECK(cudaMemcpy(out.values.data(), keys, keys.bytes(), cudaMemcpyDeviceToHost));
  });
}

// The copies of both directions at the same time, with the answers made already.
struct CopiesAlone : Buffers {
  explicit CopiesAlone(const std::vector<Key>& want)
      : Buffers(static_cast<int>(want.size()), kRounds), answers("answers", want) {
    std::copy(want.begin(), want.end(), in);
    for (cudaStream_t& stream : streams) CUDA_CHECK(cudaStreamCreate(&stream));
  }
  ~CopiesAlone() override {
    for (cudaStream_t stream : streams) CUDA_CHECK(cudaStreamDestroy(stream));
  }

  void run() override {
    for (const Chunk& chunk : cut_into_chunks(n, chunks)) {
      CUDA_CHECK(cudaMemcpyAsync(keys + chunk.first, in + chunk.first, chunk.bytes(),
                                 cudaMemcpyHostToDevice, streams[0]));
      CUDA_CHECK(cudaMemcpyAsync(out + chunk.first, answers.data() + chunk.first, chunk.bytes(),
                                 cudaMemcpyDeviceToHost, streams[1]));
    }
    for (cudaStream_t stream : streams) CUDA_CHECK(cudaStreamSynchronize(stream));
  }

  const DeviceArray<Key> answers;
  cudaStream_t streams[2] = {};
  int chunks = 1;
};

HostArray<Key> output_of(const Pipeline& pipeline) {
  return {"out", {pipeline.out, pipeline.out + pipeline.n}};
}

// A pipeline can at best hide everything behind its slowest part, so that part is the peer.
void time_slowest_part(Bench& bench, const std::vector<Key>& in, const std::vector<Key>& want) {
  const int n = static_cast<int>(in.size());
  CopiesAlone both_ways(want);
  DeviceArray<Key> keys("keys", in);
  const Bench::Action copies = [&] { both_ways.run(); };
  const Bench::Action kernel = [&] {
    scramble_kernel<<<ceil_div(n, kBlock), kBlock>>>(keys, n, kRounds);
  };
  const auto ms = [](const Bench::Action& part) { return time_on_gpu([] {}, part, true).ms; };
  const double whole_ms = ms(copies);
  both_ways.chunks = 32;
  const double chunked_ms = ms(copies);
  if (whole_ms < chunked_ms) both_ways.chunks = 1;

  if (ms(kernel) > std::min(whole_ms, chunked_ms)) {
    bench.verify([&] { keys.upload(in); }, [&] { return compare(keys, want); });
    bench.peer("kernel alone", kernel);
  } else {
    bench.verify([&] { std::fill_n(both_ways.out, n, poison<Key>()); },
                 [&] { return compare(output_of(both_ways), want); });
    bench.peer("copies alone", copies);
  }
}

void time_steps(Bench& bench, int n, const std::vector<Key>& keys,
                const std::vector<Key>& answers) {
  std::unique_ptr<Pipeline> pipeline;
  bench.verify([&] { std::fill_n(pipeline->out, n, poison<Key>()); },
               [&] { return compare(output_of(*pipeline), repeated(answers, n)); });
  bench.steps_set_up(STEP_FUNCTION(make_pipeline), [&](auto* step) {
    pipeline = step(n, kRounds);
    repeat_into(pipeline->in, keys, n);
    return [&] { pipeline->run(); };
  });
}

}  // namespace

void benchmark(Bench& bench) {
  for (const int power : {20, 26}) {
    const int n = 1 << power;
    if (!bench.begin_case(format("2^%d", power), streams_work(n))) continue;
    bench.include_launch_time();

    const std::vector<Key> keys = random_keys(kDistinctKeys, 1);
    std::vector<Key> answers;
    bench.cpu([&] { answers = scramble_cpu(keys, kRounds); }, static_cast<double>(keys.size()) / n);

    if (!bench.is_simulated()) {
      const std::vector<Key> in = repeated(keys, n), want = repeated(answers, n);
      time_pageable(bench, in, want);
      time_slowest_part(bench, in, want);
    }
    time_steps(bench, n, keys, answers);
  }
}

}  // namespace warpwise
