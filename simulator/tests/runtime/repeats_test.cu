// A launch on the same data as before does not run again, and nothing shows that but its record.
#include <random>

#include "support.cuh"

namespace {

__constant__ int offset;

__global__ void add_offset(const int* from, int* to) {
  to[threadIdx.x] = from[threadIdx.x] + offset;
}
__global__ void add_up(const int* from, int* total) { atomicAdd(total, from[threadIdx.x]); }
__global__ void mix(const int* from, int* to) {
  to[threadIdx.x] = (from[threadIdx.x] + 2 * to[threadIdx.x] + 1) % 3;
}
__global__ void follow(int* const* holder, int* to) { *to = **holder; }
__global__ void say() { printf("x"); }
__global__ void use_heap(void** block) { free(*block = malloc(4)); }
__global__ void use_clock(int* to) { *to = clock64() >= 0; }

using Launches = std::vector<warpsim::Launch>;

template <class Body>
warpsim::Recording loop(int rounds, Body body) {
  return record([&] {
    for (int round = 0; round < rounds; ++round) body();
  });
}

// How many of them were simulated.
long runs(const warpsim::Recording& recording) {
  const Launches& all = recording.launches;
  return std::count_if(all.begin(), all.end(), [](auto& launch) { return !launch.repeated; });
}

}  // namespace

TEST_SUITE_BEGIN("simulator");

CASE("a timing loop runs twice, and every launch has its counters") {
  for (const bool checks : {false, true}) {
    warpsim::simulator()->set_checks(checks);
    for (const Space space : {Space::kDevice, Space::kManaged}) {
      Array in(Ints(kN, 3), space), out(kN, space);
      const auto recording = loop(20, [&] { add_offset<<<1, kN>>>(in, out); });
      CHECK(runs(recording) == 2);
      CHECK(recording.launches.at(19).counters.global_store_bytes == (checks ? kBytes : 0));
      CHECK(out.all(3));
    }
  }
}

CASE("several kernels repeat, in a loop and in a graph") {
  Array in(Ints(kN, 3)), middle(kN), total(1);
  Stream stream;
  const auto round = [&] {
    OK(cudaMemsetAsync(total, 0, 4, stream));
    add_offset<<<1, kN, 0, stream>>>(in, middle);
    append<<<1, kN, 0, stream>>>(middle, 1);
    append<<<1, kN, 0, stream>>>(middle, 1);
    add_up<<<1, kN, 0, stream>>>(middle, total);
  };
  CHECK(runs(loop(20, round)) == 7);
  CHECK(total.all(311 * kN));
  const GraphOf graph(stream, round);
  CHECK(runs(loop(20, [&] { graph.launch(); })) == 0);
  CHECK(total.all(311 * kN));
}

CASE("whatever a kernel reads makes it run again when it changes") {
  Array in(kN, Space::kPinned), far(1), out(kN);
  Array<int*> holder(std::vector<int*>{far});
  for (const int value : {5, 6, 0}) {
    OK(cudaMemcpyToSymbol(offset, &value, 4));
    loop(4, [&] { add_offset<<<1, kN>>>(in, out); });
    CHECK(out.all(value));
  }
  for (const int value : {7, 8}) {
    in[0] = value;
    loop(4, [&] { add_offset<<<1, kN>>>(in, out); });
    CHECK(out.values().front() == value);
  }
  for (const int value : {9, 10}) {
    OK(cudaMemcpy(far, &value, 4, cudaMemcpyDefault));
    loop(4, [&] { follow<<<1, 1>>>(holder, out); });
    CHECK(out.values().front() == value);
  }
}

CASE("seeded sequences of launches give what the host computes") {
  std::mt19937 random(1);
  Array first(1), second(1), third(1, Space::kManaged);
  int* const arrays[] = {first, second, third};
  int want[3] = {};
  const auto recording = loop(600, [&] {
    const int from = random() % 3, to = random() % 3;
    mix<<<1, 1>>>(arrays[from], arrays[to]);
    want[to] = (want[from] + 2 * want[to] + 1) % 3;
    int got = -1;
    OK(cudaMemcpy(&got, arrays[to], 4, cudaMemcpyDefault));
    REQUIRE(got == want[to]);
  });
  CHECK(runs(recording) < 550);
}

CASE("printf, the heap and the clock always run") {
  Array<void*> block(1);
  Array out(1);
  CHECK(loop(5, [] { say<<<1, 1>>>(); }).device_output == "xxxxx");
  CHECK(runs(loop(5, [&] { use_heap<<<1, 1>>>(block); })) == 5);
  CHECK(runs(loop(5, [&] { use_clock<<<1, 1>>>(out); })) == 5);
}

CASE("a repeat has its faults, and is checked against other streams") {
  Array in(kN), out(kN), few(kN - 1);
  const auto overrun = [&] { add_offset<<<1, kN>>>(in, few); };
  const auto once = loop(1, overrun).faults.at(0).count;
  const auto often = loop(10, overrun);
  CHECK(runs(often) == 1);
  CHECK(often.faults.at(0).count == 10 * once);

  Stream one, two;
  const auto racing = loop(10, [&] {
    add_offset<<<1, kN, 0, one>>>(in, out);
    OK(cudaMemsetAsync(out, 0, 4, two));
    OK(cudaDeviceSynchronize());
  });
  CHECK(runs(racing) == 2);
  CHECK(racing.faults.at(0).kind == "missing-sync");
  CHECK(racing.faults.at(0).count == 10);
}

CASE("the same bytes are not the same data if nothing wrote them, or they were freed") {
  Array out(kN);
  int* fresh = nullptr;
  OK(cudaMalloc(&fresh, kBytes));
  const auto read = [&] { add_offset<<<1, kN>>>(fresh, out); };
  CHECK(loop(4, read).faults.at(0).kind == "uninitialized");
  OK(cudaMemset(fresh, 0, kBytes));
  CHECK(loop(4, read).faults.empty());
  OK(cudaFree(fresh));
  CHECK(loop(1, read).faults.at(0).kind == "invalid-pointer");
}

TEST_SUITE_END();
